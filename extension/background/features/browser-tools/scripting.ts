// Tools that reach past the page's own controls: scripts, attributes and dialogs.
import * as z from "zod/mini";
import { abortable } from "../../../../web/util/async";
import { ToolError } from "../../../shared/errors";
import { observe } from "../../dispatch/change-report";
import { questionFor, questionForScript } from "../../dispatch/risk";
import { about, defineTool, MAX_TEXT_CHARS, selector, text } from "../../dispatch/tool";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const SCRIPT_TIMEOUT_MS = 10_000;
const MAX_RESULT_CHARS = 200_000;

interface Evaluated {
  result: { value?: string };
  exceptionDetails?: { text: string; exception?: { description?: string; value?: unknown } };
}

export const SCRIPTING = [
  defineTool({
    ...ACTION,
    name: "execute_js",
    description: "Run JavaScript in the page. Its result comes back as text, objects as JSON.",
    isDestructive: true,
    slim: true,
    input: { code: about(text(MAX_TEXT_CHARS), "An async function's body: use return") },
    async run({ code }, { page }) {
      await page.vet(() => questionForScript(code));
      await page.requireDebugger();
      await page.touch();
      const asText = `v => String(typeof v == "object" && !(v instanceof Error) ? JSON.stringify(v) : v).slice(0, ${MAX_RESULT_CHARS})`;
      const script = {
        expression: `(async function () {\n${code}\n})().then(${asText})`,
        awaitPromise: true,
        returnByValue: true,
        userGesture: true,
      };
      const running = page.debuggee.call<Evaluated>("Runtime.evaluate", script, SCRIPT_TIMEOUT_MS);
      const { result, exceptionDetails: thrown } =
        (await abortable(page.signal, page.debuggee.orDialog(running))) ?? {};
      if (!thrown) return { result: result?.value ?? "undefined" };
      const reason = String(thrown.exception?.description ?? thrown.exception?.value ?? thrown.text).slice(
        0,
        2000,
      );
      throw new ToolError("SCRIPT_ERROR", reason, {
        next: "Correct the script. What came before the error has run.",
        mayHaveExecuted: !reason.startsWith("SyntaxError"),
      });
    },
  }),
  defineTool({
    ...ACTION,
    name: "set_attribute",
    description: "Write one attribute of an element.",
    isDestructive: true,
    input: {
      selector,
      attribute: text(200).check(z.trim(), z.regex(/^[^\s"'<>/=]+$/)),
      value: text(MAX_TEXT_CHARS),
    },
    async run({ selector, attribute, value }, { page }) {
      const { frameId, handle } = await page.retry(() => page.find(selector));
      await page.change(frameId, "writeAttribute", handle, attribute, value);
      return { attribute, value };
    },
  }),
  defineTool({
    ...ACTION,
    name: "handle_dialog",
    description: "Answer the alert, confirm or prompt that the page is showing.",
    slim: true,
    isUnreported: true,
    input: { accept: z._default(z.boolean(), true), text: z.optional(about(text(), "For a prompt")) },
    async run({ accept, text }, { page }) {
      const { dialog } = page.debuggee;
      if (!dialog) throw new ToolError("NO_DIALOG", "The page is showing no dialog.");
      if (accept && dialog.type === "confirm") await page.vet(() => questionFor(dialog.message));
      return observe(page, async () => {
        await page.touch();
        await page.debuggee.call("Page.handleJavaScriptDialog", {
          accept,
          promptText: text ?? dialog.defaultPrompt,
        });
        return { handled: dialog, accepted: accept };
      });
    },
  }),
];
