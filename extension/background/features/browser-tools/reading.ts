// Tools that read a page, or wait for something on it.
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import type { ElementRecord } from "../../../content/automation/element-list";
import { hasCode, ToolError } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, flag, number, selector, text } from "../../dispatch/tool";

const READ = { group: "read", effect: "read", target: "page" } as const;
const DEFAULT_SNAPSHOT_CHARS = 12_000;
const MAX_PAGE_CHARS = 50_000;
/** A page with less text than this may still be drawing itself. */
const SPARSE_CHARS = 200;
const SPARSE_WAIT_MS = 3000;
const POLL_MS = 100;
const MAX_WAIT_MS = 120_000;

const findScope = async (page: TabHandle, selector?: string): Promise<Partial<ElementHandle>> =>
  selector ? page.find(selector, true) : {};
const readPageText = (page: TabHandle, isFull: boolean) =>
  page.readFrames<string>((frameId, inner) => page.ask(frameId, "pageText", inner, isFull || frameId !== 0));
const normalizeText = (text: string): string =>
  text.normalize("NFKC").replace(/\s+/g, " ").trim().toLowerCase();

export const readingTools = [
  defineTool({
    ...READ,
    name: "get_page_snapshot",
    description:
      "Read the page as text with its controls inline, each with a ref such as e12 that works as a selector. Start here.",
    slim: true,
    input: {
      selector: z.optional(described(selector, "Only this element")),
      max_chars: z._default(number(1000, 2_000_000), DEFAULT_SNAPSHOT_CHARS),
    },
    async run({ selector, max_chars }, { page }) {
      const { frameId: root = 0, handle } = await findScope(page, selector);
      const reading = page.readFrames<string>((frameId, inner) => {
        const isRoot = frameId === root;
        return page.ask(frameId, "snapshot", inner, max_chars, isRoot, isRoot ? handle : undefined);
      }, root);
      const [snapshot, blockers] = await Promise.all([reading, page.ask(0, "detectBlockers")]);
      return {
        snapshot,
        elementCount: snapshot.match(/`e\d+: /g)?.length ?? 0,
        url: blockers.url,
        tabId: page.tabId,
        captchaPresent: blockers.captchaPresent || undefined,
        loginForm: blockers.hasLogin || undefined,
      };
    },
  }),
  defineTool({
    ...READ,
    name: "get_dom_snapshot",
    description:
      "List the page's controls as JSON, with refs, positions and attributes. Larger than get_page_snapshot.",
    input: {
      maxElements: z._default(number(1, 10_000), 2000),
      selector: z.optional(described(selector, "Only within this element")),
    },
    async run({ maxElements, selector }, { page }) {
      const { frameId: root = 0, handle } = await findScope(page, selector);
      const elements = await page.readFrames<ElementRecord[]>(
        (frameId, inner) =>
          page.ask(frameId, "elementList", inner, maxElements, frameId === root ? handle : undefined),
        root,
      );
      return { structuredDOM: { ...(await page.ask(0, "pageFacts")), elements } };
    },
  }),
  defineTool({
    ...READ,
    name: "read_page",
    description: "Read the text in the viewport, or with `full` that of the whole page.",
    slim: true,
    input: { full: flag },
    async run({ full = false }, { page }) {
      const start = Date.now();
      const isBusy = async () =>
        page.session.isFetching(start - SPARSE_WAIT_MS) ||
        (await chrome.tabs.get(page.tabId)).status === "loading";
      let text = await readPageText(page, full);
      let previous = "";
      let stabilityWaited = false;
      while (text.length < SPARSE_CHARS && Date.now() - start < SPARSE_WAIT_MS) {
        if (text && (!stabilityWaited || text === previous) && !(await isBusy())) break;
        await abortable(page.signal, sleep(POLL_MS));
        previous = text;
        text = await readPageText(page, full);
        stabilityWaited = true;
      }
      return {
        text: text.slice(0, MAX_PAGE_CHARS),
        charCount: Math.min(text.length, MAX_PAGE_CHARS),
        truncated: text.length > MAX_PAGE_CHARS,
        stabilityWaited,
      };
    },
  }),
  defineTool({
    ...READ,
    name: "get_text",
    description: "Read one element's text, and its value if it is a field.",
    slim: true,
    input: { selector },
    async run({ selector }, { page }) {
      const { frameId, handle } = await page.find(selector);
      return page.ask(frameId, "readText", handle);
    },
  }),
  defineTool({
    ...READ,
    name: "get_attribute",
    description: "Read one attribute of an element.",
    input: { selector, attribute: text(200).check(z.trim()) },
    async run({ selector, attribute }, { page }) {
      const { frameId, handle } = await page.find(selector);
      return { attribute, value: await page.ask(frameId, "readAttribute", handle, attribute) };
    },
  }),
  defineTool({
    ...READ,
    name: "wait_for",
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
    async run({ text, selector, gone = false, timeout_ms }, { page }) {
      if (text === undefined && selector === undefined)
        throw new ToolError("INVALID_ARGUMENTS", "Give text or selector.");
      const isVisible = async () => {
        page.policy.requireUrl((await chrome.tabs.get(page.tabId)).url ?? "");
        const found = selector ? await page.find(selector, true) : undefined;
        if (found && (!found.isVisible || text === undefined)) return found.isVisible;
        const shown = found
          ? (await page.ask(found.frameId, "readText", found.handle)).text
          : await readPageText(page, true);
        return normalizeText(shown).includes(normalizeText(text ?? ""));
      };
      const visibilityOnError = (error: unknown) => {
        if (hasCode(error, "ELEMENT_NOT_FOUND", "STALE_REF")) return false;
        // A page that is being replaced shows nothing either way, so the wait goes on.
        if (hasCode(error, "PAGE_CHANGED")) return gone;
        throw error;
      };
      const start = Date.now();
      while ((await isVisible().catch(visibilityOnError)) === gone) {
        if (Date.now() - start >= timeout_ms)
          throw new ToolError(
            "WAIT_TIMEOUT",
            `“${text ?? selector}” was ${gone ? "still" : "not"} there after ${timeout_ms} ms.`,
          );
        await abortable(page.signal, sleep(POLL_MS));
      }
      return { waited_ms: Date.now() - start };
    },
  }),
];
