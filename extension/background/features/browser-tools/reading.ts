// Tools that read a page.
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import type { ByFrame } from "../../../content/automation/elements/frames";
import type { ElementRecord } from "../../../content/automation/reading/element-list";
import type { LineMatches } from "../../../content/automation/reading/line-search";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, flag, number, selector, text } from "../../dispatch/tool";
import { pageNumber } from "./paging";
import { readEmbeddedPdfs, readTabPdf, withPdfNote } from "./pdf";
import { scrollPositionAt } from "./scrolling";

const READ = { group: "read", effect: "read", target: "page" } as const;
const DEFAULT_SNAPSHOT_CHARS = 12_000;
/** A snapshot of the whole page, at the default size, takes no more table rows outside the viewport once it is this long. */
const DEFAULT_ROW_CHARS = 6000;
const MAX_PAGE_CHARS = 50_000;
/** A page with less text than this may still be drawing itself. */
const SPARSE_CHARS = 200;
const SPARSE_WAIT_MS = 3000;
const POLL_MS = 100;

const findScope = async (page: TabHandle, selector?: string): Promise<Partial<ElementHandle>> =>
  selector ? page.find(selector, true) : {};
const readPageText = (page: TabHandle, isFull: boolean) =>
  page.readFrames<string>((frameId, inner) =>
    page.ask(frameId, "pageText", inner, isFull || frameId !== 0, true),
  );

/** Searches the frame `root` and those in it. Each passes its best lines up, and `root` writes them. */
async function searchFrames(page: TabHandle, words: string, budget: number, root: number, scope?: string) {
  let inRoot: ByFrame<LineMatches> = {};
  await page.readFrames<LineMatches>(async (frameId, inner) => {
    if (frameId !== root) return page.ask(frameId, "findLines", inner, words);
    inRoot = inner;
    return { matches: [], total: 0 };
  }, root);
  return page.ask(root, "searchSnapshot", inRoot, words, budget, scope);
}

const MAX_SEARCH_TERMS = 5;

/** Searches for some words. If no line has them all and commas part them, each part is searched by itself. */
async function searchPage(
  page: TabHandle,
  words: string,
  budget: number,
  root: number,
  scope?: string,
): Promise<string> {
  const whole = await searchFrames(page, words, budget, root, scope);
  const terms = words.split(/,(?!\d)/).flatMap((term) => term.trim() || []);
  if (whole.hasAllWords || terms.length < 2 || terms.length > MAX_SEARCH_TERMS) return whole.text;
  const share = Math.floor((budget - words.length) / terms.length);
  const parts: string[] = [];
  for (const term of terms)
    parts.push(`“${term}”: ${(await searchFrames(page, term, share, root, scope)).text}`);
  return parts.join("\n");
}

export const readingTools = [
  defineTool({
    ...READ,
    name: "get_page_snapshot",
    description:
      "Read the page as text with its controls inline, each with a ref such as e12 that works as a selector. Start here.",
    autopilotDescription:
      "Read a part of the page, or more of it than the turn showed, as text with its controls and their refs.",
    slim: true,
    input: {
      selector: z.optional(described(selector, "Only this element")),
      find: z.optional(
        described(
          text(200).check(z.trim()),
          "Only the lines that best match these words, from the whole page",
        ),
      ),
      max_chars: z._default(number(1000, 2_000_000), DEFAULT_SNAPSHOT_CHARS),
    },
    async run({ selector, find, max_chars }, { page }) {
      const { frameId: root = 0, handle } = await findScope(page, selector);
      const rowBudget = selector || max_chars !== DEFAULT_SNAPSHOT_CHARS ? max_chars : DEFAULT_ROW_CHARS;
      const read = async (frameId: number, inner: ByFrame<string>) => {
        if (frameId !== root) return page.ask(frameId, "snapshot", inner, max_chars);
        const position = await scrollPositionAt(page, { frameId, handle });
        return page.ask(frameId, "snapshot", inner, max_chars, handle, position, rowBudget);
      };
      const reading = find ? searchPage(page, find, max_chars, root, handle) : page.readFrames(read, root);
      const [snapshot, blockers] = await Promise.all([reading, page.ask(0, "detectBlockers")]);
      return {
        snapshot: selector ? snapshot : await withPdfNote(page, snapshot),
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
      const scrollInfo = await scrollPositionAt(page);
      return { structuredDOM: { ...(await page.ask(0, "pageFacts")), scrollInfo, elements } };
    },
  }),
  defineTool({
    ...READ,
    name: "read_page",
    description:
      "Read the text in the viewport, or with `full` that of the whole page. A PDF is read from `page` on.",
    slim: true,
    input: { full: flag, page: pageNumber },
    async run({ full = false, page: pdfPage = 1 }, { page }) {
      const pdf = await readTabPdf(page, pdfPage, MAX_PAGE_CHARS);
      if (pdf) return pdf;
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
        pdfs: await readEmbeddedPdfs(page, pdfPage, MAX_PAGE_CHARS),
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
];
