// The tools that a page registers through WebMCP, as capabilities: their slugs, descriptions and results.
import type { PageTool, PageToolOutcome } from "../../../content/automation/sites/page-tools";
import { hashJson } from "../../../shared/canonical-json";
import { ToolError } from "../../../shared/errors";
import { redactText } from "../../../shared/redact";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { Result } from "../../dispatch/tool";
import { callContentScript } from "../../platform/content-rpc";
import { MAX_DESCRIPTION_CHARS, type SideEffect } from "./recipe";
import { boundedData, REPLY_MARGIN_MS, REQUEST_TIMEOUT_MS } from "./request";
import { asArray, asObject, sanitizeText } from "./schema";

/** What stands in place of an HTTP method, in results and the audit log. */
export const PAGE_TOOL_METHOD = "WebMCP";
const MAX_ERROR_CHARS = 500;

export interface PageToolEntry {
  /** It names the tab, and holds a hash of the document and the tool's definition. */
  slug: string;
  tool: PageTool;
  /** What a search matches, in a recipe's terms. */
  recipe: { origin: string; description: string; params: Record<string, unknown> };
}

/** The tab of a page's tool, or undefined for any other slug. */
export const tabOfSlug = (slug: string): number | undefined =>
  Number(slug.match(/^page:(\d+):/)?.[1]) || undefined;

/** A page's hint can make a tool's class stricter, but never makes it a read. */
export const sideEffectOfTool = ({ annotations }: PageTool): SideEffect =>
  annotations?.consequentialHint ? "destructive" : "write";

export async function listPageTools(page: TabHandle): Promise<PageToolEntry[]> {
  const tools = await page.ask(0, "listPageTools");
  // The tab may have left for another site since it was opened.
  return tools
    .filter(({ origin }) => /^https?:/.test(origin) && page.policy.allows(origin))
    .map((tool) => {
      const words = [tool.title, tool.description].filter(Boolean).join(". ");
      const description = sanitizeText(words, MAX_DESCRIPTION_CHARS);
      return {
        slug: `page:${page.tabId}:${tool.name}:${hashJson(tool).slice(0, 12)}`,
        tool,
        recipe: { origin: tool.origin, description, params: asObject(tool.inputSchema) },
      };
    });
}

/** Runs a tool in its page. `failure` is what it threw, which Chrome tells only the debugger. */
export async function runPageTool(
  page: TabHandle,
  tool: PageTool,
  input: object,
): Promise<PageToolOutcome & { failure?: string }> {
  const { debuggee, tabId, privacy } = page;
  const listening = new AbortController();
  let failure: string | undefined;
  debuggee.on(
    "WebMCP.toolResponded",
    ({ exception, errorText }) => {
      failure = String(exception?.description?.split(/\n\s+at /)[0] ?? exception?.value ?? errorText ?? "");
    },
    listening.signal,
  );
  // Without the debugger the tool still runs, and a failure has no words.
  const send = (command: "WebMCP.enable" | "WebMCP.disable") => debuggee.call(command).catch(() => undefined);
  try {
    await send("WebMCP.enable");
    page.signal.throwIfAborted();
    const frame = { tabId, frameId: 0, privacy, timeoutMs: REQUEST_TIMEOUT_MS + REPLY_MARGIN_MS };
    const running = callContentScript(frame, "runPageTool", tool, input, REQUEST_TIMEOUT_MS);
    const outcome = await debuggee.unlessDialogOpens(running);
    if (!outcome) {
      page.requireNoDialog();
      throw new ToolError("PAGE_CHANGED", "A dialog came and went.");
    }
    if (outcome.status !== "failed") return outcome;
    // Its answer comes after the event that tells of the failure.
    await send("WebMCP.disable");
    return { ...outcome, failure: failure && String(await page.ask(0, "hideMaskedText", failure)) };
  } finally {
    listening.abort();
    void send("WebMCP.disable");
  }
}

const toolFailed = (words: string): ToolError =>
  new ToolError("PAGE_TOOL_FAILED", "The page's tool failed.", {
    untrustedBody:
      sanitizeText(redactText(words.slice(0, 8 * MAX_ERROR_CHARS)), MAX_ERROR_CHARS) || undefined,
  });

/** Turns a tool's outcome into the call's result. Throws if it failed, or says in MCP's way that it did. */
export function readOutcome(outcome: PageToolOutcome & { failure?: string }): Result {
  if (outcome.status === "failed") throw toolFailed(outcome.failure ?? "");
  if (outcome.status !== "returned") {
    const next =
      outcome.status === "filled"
        ? "The form is filled, but not submitted. Read it, and click its button."
        : "The form was submitted, and the tab is loading its answer. Read the page.";
    return { status: outcome.status, next };
  }
  const { isError, content } = asObject(outcome.output);
  if (isError === true)
    throw toolFailed(
      asArray(content)
        .map((item) => asObject(item).text)
        .join(" "),
    );
  return { status: outcome.status, ...boundedData(outcome.output) };
}
