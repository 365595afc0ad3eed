// The tool definitions, and the pure parts in front of the dispatcher.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { parseArguments } from "../../extension/background/dispatch/arguments";
import { parseKey } from "../../extension/background/features/browser-tools/key-input";
import { fromStock } from "../../extension/background/mcp/stock-messages";
import { catalog, reference, TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";
import { createTools } from "../../extension/background/tool-registry";
import { ToolError } from "../../extension/shared/errors";
import { redactUrl } from "../../extension/shared/redact";

const named = (name) => TOOL_DEFINITIONS.get(name);
const tokens = (tools) =>
  countTokens(
    JSON.stringify(
      tools.map(({ name, description, inputSchema, annotations }) => ({
        name,
        description,
        inputSchema,
        annotations,
      })),
    ),
  );

test("the tool lists fit their budgets", () => {
  expect(tokens(catalog.tools)).toBeLessThan(9000);
  expect(tokens(catalog.tools.filter(({ slim }) => slim))).toBeLessThan(4000);
  expect(TOOL_DEFINITIONS.size).toBe(createTools({}).length);
});

/** Values past any bound of a schema's type, each alone at its place in a call. */
function extremes({ type, properties = {}, items }): unknown[] {
  if (type === "string") return ["", "x".repeat(4_000_001)];
  if (type === "number" || type === "integer") return [-1e15, 1e15];
  if (type === "array") return [[], Array(1001).fill(null), ...extremes(items ?? {}).map((item) => [item])];
  return Object.entries(properties).flatMap(([name, inner]) =>
    extremes(inner).map((one) => ({ [name]: one })),
  );
}

test("every bound that refuses a call is in the tool's schema", () => {
  const KEYWORDS = { string: "Length", array: "Items", number: "imum", int: "imum" };
  let checked = 0;
  for (const { name, inputSchema } of catalog.tools) {
    const issues = extremes(inputSchema).flatMap(
      (args) => named(name).input.safeParse(args).error?.issues ?? [],
    );
    for (const { code, path, origin, inclusive, minimum, maximum, values } of issues) {
      if (!/^(too_big|too_small|invalid_value)$/.test(code)) continue;
      const shown = path.reduce((schema, key) => schema.properties?.[key] ?? schema.items, inputSchema);
      const side = code === "too_big" ? "max" : "min";
      const keyword = inclusive === false ? `exclusiveM${side.slice(1)}imum` : side + KEYWORDS[origin];
      const bound = values ? { enum: values } : { [keyword]: maximum ?? minimum };
      expect(shown, `${name} ${path.join(".")}`).toMatchObject(bound);
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(100);
});

const namesWhere = (holds) => catalog.tools.filter(holds).map(({ name }) => name);

test("only tools that cannot make a page act claim to be additive or safe to repeat", () => {
  expect(namesWhere(({ annotations }) => annotations.destructiveHint === false).sort()).toEqual([
    "ask_user",
    "capture_screenshot",
    "hand_over",
    "read_sheet",
  ]);
  const harmless = namesWhere(({ annotations: hints }) => hints.readOnlyHint || hints.idempotentHint);
  expect(harmless.filter((name) => named(name).effect === "write")).toEqual([]);
  expect(harmless).not.toContain("search_capabilities");
  const closed = namesWhere(({ annotations }) => annotations.openWorldHint === false);
  expect(closed).toContain("list_credentials");
  expect(closed.filter((name) => /^(read_page|get_site_guide|replay_session)$/.test(name))).toEqual([]);
});

test("long tools offer the bound on their wait, and recommend it", () => {
  const offers = namesWhere(
    ({ inputSchema, description }) =>
      inputSchema.properties?.max_wait_ms && description.includes("max_wait_ms"),
  );
  const long =
    "run_task trigger wait_for fill_form upload_file fill_credential use_payment_method invoke_capability";
  expect(offers).toEqual(expect.arrayContaining(long.split(" ")));
  expect(offers).not.toContain("ask_user");
});

test("the reference in the docs is what `npm run generate` writes", () => {
  expect(readFileSync("docs/tool-reference.md", "utf8")).toBe(reference());
});

test("arguments are read as models write them", () => {
  expect(
    parseArguments(named("scroll"), {
      direction: " Down",
      amount: "30",
      tab_id: null,
      is_final: "True",
      more: 1,
    }),
  ).toEqual({ direction: "down", amount: 30, is_final: true });
  expect(parseArguments(named("fill_form"), { fields: '[{"selector":" e1 ","value":7}]' })).toEqual({
    fields: [{ selector: "e1", value: "7" }],
  });
  expect(() => parseArguments(named("click_at"), { x: "left", y: -1 })).toThrow(
    /x: .*expected number.*y: .*>=0/,
  );
});

test("any arguments give a value or a named refusal", () => {
  const names = fc.constantFrom(
    ...new Set(catalog.tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties ?? {}))),
  );
  const property = fc.property(
    fc.constantFrom(...TOOL_DEFINITIONS.values()),
    fc.oneof(fc.jsonValue(), fc.dictionary(names, fc.jsonValue())),
    (tool, args) => {
      try {
        expect(parseArguments(tool, args)).toBeTypeOf("object");
      } catch (error) {
        expect(error).toBeInstanceOf(ToolError);
      }
    },
  );
  fc.assert(property, { seed: 6, numRuns: 1000 });
});

test.each([
  ["cdpClickAt", { x: 1, y: 2, shiftKey: true }, "click_at", { shift: true }],
  ["cdpDoubleClickAt", { x: 1, y: 2, alt: true }, "double_click_at", { alt: true }],
  ["cdpDragVariableSpeed", { startX: 1, startY: 1, endX: 2, endY: 2 }, "drag_variable_speed", { endX: 2 }],
  ["keyPress", { key: "a", ctrlKey: true, useDebuggerAPI: true }, "press_key", { key: "a", ctrl: true }],
  [
    "dragdrop",
    { sourceRef: "e1", targetRef: "e2" },
    "drag_drop",
    { sourceSelector: "e1", targetSelector: "e2" },
  ],
  ["scrollToElement", { selector: "p", tab_id: 4 }, "scroll_to_element", { tab_id: 4 }],
  ["type", { selector: "p", text: "a" }, "type_text", { visual_reason: "Why" }],
  ["execute_js", { code: "1" }, "execute_js", { code: "1" }],
])("the stock verb %s reaches its tool", (verb, params, name, expected) => {
  const { tool, args } = fromStock("mcp:execute-action", {
    tool: verb,
    params,
    visualSession: { visualReason: "Why" },
  });
  expect(tool).toBe(name);
  expect(parseArguments(named(tool), args)).toMatchObject(expected);
});

test("keys are read as people write them", () => {
  expect(parseKey("ctrl + shift + k", {})).toMatchObject({
    key: "K",
    held: { ctrl: true, shift: true, alt: false },
  });
  expect(["esc", "DOWN", "page down", " ", "+", "f5"].map((typed) => parseKey(typed, {}).key)).toEqual([
    "Escape",
    "ArrowDown",
    "PageDown",
    " ",
    "+",
    "F5",
  ]);
  expect(parseKey("Ctrl++", {})).toMatchObject({ key: "+", held: { ctrl: true } });
  expect(() => parseKey("hello", {})).toThrow("not a key");
});

test("addresses lose their secrets", () => {
  expect(redactUrl("https://ann:pw@a.test/p?q=tea&apiKey=1&code=2#access_token=3")).toBe(
    "https://a.test/p?q=tea&apiKey=[redacted]&code=[redacted]#access_token=[redacted]",
  );
});
