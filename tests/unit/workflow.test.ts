// What of a run goes into a site map's workflow.
import fc from "fast-check";
import { expect, test } from "vitest";
import { pathUnder } from "../../extension/background/features/site-maps/app-marks";
import { writeWorkflow } from "../../extension/background/features/site-maps/workflow";
import { WorkflowOffers } from "../../extension/background/features/site-maps/workflow-offers";
import { TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";

const ROOT = "https://a.example/crm/";
const step = (tool, args, [role, text] = [], more = {}) => ({
  ...{ tool, arguments: args, success: true, url: `${ROOT}find`, reason: "As asked" },
  element: role && { role, text, tag: "a", selector: "#target" },
  ...more,
});
const write = (...steps) =>
  writeWorkflow(" Find\none ", steps, TOOL_DEFINITIONS, (url) => pathUnder(ROOT, url));

test("a workflow has the steps that worked, without what was typed or what repeats it", () => {
  expect(
    write(
      step("navigate", { url: `${ROOT}find?town=Lyon` }, [], { url: "about:blank" }),
      step("read_page", {}),
      step("type_text", { selector: "#q", text: "zoe" }, ["searchbox", "Name"]),
      step("press_key", { key: "x" }),
      step("press_key", { key: "Enter" }),
      step("click", {}, ["button", "Missing"], { success: false }),
      step("click", {}, ["link", "Zoë Example"]),
      step("click", {}, ["link", "Lyon office"]),
      step("navigate", { url: "https://intranet.example/secret-plans" }),
      step("click", {}, ["button", "Allow"], { url: "https://intranet.example/" }),
      step("navigate", { url: `${ROOT}card/zoe-example/orders/4471` }),
      step("execute_js", { code: "pay('hunter2')" }),
      step("click", {}, ["button", "Mail a@b.example"]),
      step("complete_task", { summary: "Found" }),
    ).line.split(" → "),
  ).toEqual([
    "Find one: open /find",
    "type_text searchbox “Name”",
    "press_key",
    "press_key Enter",
    "click link",
    "click link",
    "continue on another site",
    "open /card/:id/orders/:id",
    "execute_js",
    "click button “Mail [removed]”",
  ]);
});

test("no tool's typed value reaches a workflow, even where the page repeats it", () => {
  const typing = [...TOOL_DEFINITIONS.values()].filter((tool) => tool.typedArgument && !tool.typesKeyName);
  const values = fc.string({ unit: fc.constantFrom(..."qzjQZÉж靴"), minLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(...typing), values, ({ name, typedArgument }, value) => {
      const typed = typedArgument === "fields" ? [{ selector: "#a", value }] : value;
      const { line } = write(
        step(name, { [typedArgument]: typed }, ["textbox", value]),
        step("click", {}, ["link", `Results for${value}`]),
        step("navigate", { url: `${ROOT}tag/${encodeURIComponent(value)}` }),
      );
      expect(line).toMatch(/^Find one: open \/find( → \w+ textbox)? → click link → open \/tag\/:id$/);
    }),
    { seed: 1 },
  );
});

test("a run that makes no workflow is refused, and never cut", () => {
  expect(() => write(step("read_page", {}))).toThrow("no step");
  expect(() => write(...Array(400).fill(step("click", {}, ["button", "Next"])))).toThrow("too long");
});

test("a run is offered only if an action worked and none was refused", async () => {
  const siteFor = (...steps) =>
    new WorkflowOffers({
      history: {
        get: () => ({ status: "completed", task: "", result: "", origins: [ROOT], steps }),
      },
      settings: { peek: () => ({ neverShare: [] }) },
      tools: TOOL_DEFINITIONS,
    }).siteFor("run");
  const click = (more) => step("click", {}, ["button", "Pay"], more);
  expect(await siteFor(click({ success: false }), click())).toBe("a.example");
  expect(await siteFor(click({ success: false }))).toBeNull();
  expect(await siteFor(click(), click({ success: false, approval: "refused" }))).toBeNull();
});
