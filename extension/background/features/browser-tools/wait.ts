// The tool that waits for text or an element to appear or to go.
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import { hasCode, ToolError } from "../../../shared/errors";
import type { TabHandle } from "../../dispatch/tab-handle";
import { defineTool, flag, number, selector, text } from "../../dispatch/tool";
import { withTimeout } from "../../platform/timeout";

const POLL_MS = 100;
const MAX_WAIT_MS = 120_000;
/** The last look at the page may end this long after the timeout, so that a timeout of 0 still looks once. */
const LAST_LOOK_MS = 2000;

interface Target {
  text?: string | undefined;
  selector?: string | undefined;
}

const normalizeText = (text: string): string =>
  text.normalize("NFKC").replace(/\s+/g, " ").trim().toLowerCase();

async function isVisible(page: TabHandle, { text, selector }: Target): Promise<boolean> {
  try {
    const found = selector ? await page.find(selector, true) : undefined;
    if (found && (!found.isVisible || text === undefined)) return found.isVisible;
    const shown = found
      ? (await page.ask(found.frameId, "readText", found.handle, Number.MAX_SAFE_INTEGER)).text
      : await page.readFrames<string>((frameId, inner) => page.ask(frameId, "pageText", inner, true));
    return normalizeText(shown).includes(normalizeText(text ?? ""));
  } catch (error) {
    if (hasCode(error, "ELEMENT_NOT_FOUND", "STALE_REF")) return false;
    throw error;
  }
}

/** Whether the target is gone. A read leaves out busy frames and unparsed HTML, so those are checked too. */
async function isGone(page: TabHandle, target: Target): Promise<boolean> {
  if (await isVisible(page, target)) return false;
  const frames = await page.frames();
  const [top] = await Promise.all(frames.map(({ frameId }) => page.ask(frameId, "pageFacts")));
  if (top?.pageContext.readyState === "loading")
    throw new ToolError("PAGE_CHANGED", "The page is still loading.");
  return !(await isVisible(page, target));
}

export const waitTool = defineTool({
  name: "wait_for",
  group: "read",
  effect: "read",
  target: "page",
  replay: { isPrecondition: true },
  description: "Wait until `text` or the element of `selector` is visible, or with `gone` until it is not.",
  slim: true,
  timeoutMs: MAX_WAIT_MS + 10_000,
  input: {
    text: z.optional(text().check(z.minLength(1))),
    selector: z.optional(selector),
    gone: flag,
    timeout_ms: z._default(number(0, MAX_WAIT_MS), 10_000),
  },
  async run({ gone = false, timeout_ms, ...target }, { page }) {
    const name = target.text ?? target.selector;
    if (name === undefined) throw new ToolError("INVALID_ARGUMENTS", "Give text or selector.");
    const start = Date.now();
    const timeLeft = () => start + timeout_ms - Date.now();
    for (;;) {
      const { url = "" } = await chrome.tabs.get(page.tabId).catch(() => {
        throw new ToolError("INVALID_TAB_ID", "The tab was closed.");
      });
      page.policy.requireUrl(url);
      let problem = `“${name}” was ${gone ? "still" : "not"} there after ${timeout_ms} ms.`;
      try {
        const look = (gone ? isGone : isVisible)(page, target);
        if (await withTimeout(Math.max(timeLeft(), LAST_LOOK_MS), look))
          return { waited_ms: Date.now() - start };
      } catch (error) {
        // A page that is busy or being replaced shows nothing either way, so the wait goes on.
        if (!hasCode(error, "PAGE_UNRESPONSIVE", "PAGE_CHANGED", "PAGE_NOT_LOADED")) throw error;
        const cause = error.code === "PAGE_UNRESPONSIVE" ? "The page is busy." : error.message;
        problem = `After ${timeout_ms} ms, it is not known whether “${name}” is there. ${cause}`;
      }
      if (timeLeft() <= 0) throw new ToolError("WAIT_TIMEOUT", problem);
      await abortable(page.signal, sleep(POLL_MS));
    }
  },
});
