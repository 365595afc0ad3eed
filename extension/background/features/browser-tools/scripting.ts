// Tools that go around the page's own controls: they run scripts, set attributes and answer dialogs.
import * as z from "zod/mini";
import { abortable } from "../../../../web/util/async";
import { ToolError } from "../../../shared/errors";
import { withChangeReport } from "../../dispatch/change-report";
import { defineTool, described, MAX_TEXT_CHARS, selector, text } from "../../dispatch/tool";
import { questionForDialog, questionForScript } from "./risk";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const SCRIPT_TIMEOUT_MS = 10_000;
const MAX_RESULT_CHARS = 200_000;
const MAX_ERROR_CHARS = 2000;

export const scriptingTools = [
  defineTool({
    ...ACTION,
    name: "execute_js",
    scriptArgument: "code",
    asksIfRisky: true,
    replay: { kind: "script" },
    description: "Run JavaScript in the page. Its result comes back as text, objects as JSON.",
    isDestructive: true,
    slim: true,
    input: { code: described(text(MAX_TEXT_CHARS), "An async function's body: use return") },
    async run({ code }, { page }) {
      const { approveRiskyStep, isDeclaredRisky } = page.hooks;
      const question = approveRiskyStep && questionForScript(code, isDeclaredRisky);
      if (question) await approveRiskyStep(question);
      await page.requireDebugger();
      await page.beforeInput();
      const asText = `v => String(typeof v == "object" && !(v instanceof Error) ? JSON.stringify(v) : v).slice(0, ${MAX_RESULT_CHARS + 1})`;
      const script = {
        expression: `(async function () {\n${code}\n})().then(${asText})`,
        awaitPromise: true,
        returnByValue: true,
        userGesture: true,
      };
      const running = page.debuggee.call("Runtime.evaluate", script, SCRIPT_TIMEOUT_MS);
      const { result, exceptionDetails: thrown } =
        (await abortable(page.signal, page.debuggee.unlessDialogOpens(running))) ?? {};
      const output = String(result?.value);
      const truncated = output.length > MAX_RESULT_CHARS || undefined;
      if (!thrown) return { result: output.slice(0, MAX_RESULT_CHARS), truncated };
      const reason = String(thrown.exception?.description ?? thrown.exception?.value ?? thrown.text);
      throw new ToolError("SCRIPT_ERROR", reason.slice(0, MAX_ERROR_CHARS), {
        next: "Correct the script. What came before the error has run.",
        mayHaveExecuted: !reason.startsWith("SyntaxError"),
      });
    },
  }),
  defineTool({
    ...ACTION,
    name: "set_attribute",
    typedArgument: "value",
    replay: { kind: "script" },
    description: "Write one attribute of an element.",
    isDestructive: true,
    input: {
      selector,
      attribute: text(200).check(z.trim(), z.regex(/^[^\s"'<>/=]+$/)),
      value: text(MAX_TEXT_CHARS),
    },
    async run({ selector, attribute, value }, { page }) {
      const { frameId, handle } = await page.retry(() => page.find(selector));
      await page.mutate(frameId, "writeAttribute", handle, attribute, value);
      return { attribute, value };
    },
  }),
  defineTool({
    ...ACTION,
    name: "handle_dialog",
    typedArgument: "text",
    description: "Answer the alert, confirm or prompt that the page is showing.",
    slim: true,
    skipsChangeReport: true,
    asksIfRisky: true,
    input: { accept: z._default(z.boolean(), true), text: z.optional(described(text(), "For a prompt")) },
    async run({ accept, text }, { page }) {
      const { dialog } = page.debuggee;
      if (!dialog) throw new ToolError("NO_DIALOG", "The page is showing no dialog.");
      const { approveRiskyStep, isDeclaredRisky } = page.hooks;
      const isAgreement = accept && /^(confirm|prompt)$/.test(dialog.type);
      const question =
        (isAgreement || isDeclaredRisky) && questionForDialog(dialog.message, accept, isDeclaredRisky);
      const currentKey = async () => (page.debuggee.dialog === dialog ? dialog.message : "");
      if (question) await approveRiskyStep?.(question, { key: dialog.message, currentKey });
      return withChangeReport(page, async () => {
        await page.beforeInput();
        const promptText = text ?? dialog.defaultPrompt;
        await page.debuggee.call("Page.handleJavaScriptDialog", { accept, promptText });
        return { handled: dialog, accepted: accept };
      });
    },
  }),
];
