// Lists and runs the tools that this document has registered through WebMCP.
import { maskText } from "../../../../web/mirror/capture/privacy";
import { attempt } from "../../../../web/util/attempt";
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import { mapStrings } from "../../../shared/redact";
import { queryDeep } from "../elements/find";
import { privacy, privacyModeOf } from "../elements/privacy";

const MAX_TOOLS = 100;
const MAX_DEFINITION_CHARS = 32_000;
const MAX_OUTPUT_CHARS = 4 * 2 ** 20;
/** A shorter piece of masked text is not looked for in a tool's words, because it would match ordinary text. */
const MIN_MASKED_CHARS = 4;

interface RegisteredTool {
  name: string;
  title: string;
  description: string;
  inputSchema?: unknown;
  annotations?: { readOnlyHint?: boolean; consequentialHint?: boolean };
  window: Window;
}

/** Chrome's `document.modelContext`. It also gives a content script the tools of the page's own world. */
interface ModelContext extends EventTarget {
  getTools(): Promise<RegisteredTool[]>;
  /** Gives the result as text, which is JSON unless the tool returned a string, or null if a form navigated. */
  executeTool(tool: RegisteredTool, input: object, options: { signal: AbortSignal }): Promise<string | null>;
}

export interface PageTool extends Omit<RegisteredTool, "window"> {
  origin: string;
  /** When its document began to load, which tells the document from the tab's others. */
  loadedAt: number;
}

export type PageToolOutcome =
  { status: "returned"; output: unknown } | { status: "navigated" | "filled" | "failed" };

/** It is read through the prototype, since an element named `modelContext` hides the document's property. */
const modelContext = (): ModelContext | undefined =>
  Reflect.get(Document.prototype, "modelContext", document);

/** The form that a tool was declared on, if it was. */
const formOf = ({ name }: RegisteredTool): Element | undefined =>
  queryDeep(document, `form[toolname="${CSS.escape(name)}"]`)[0];

function isPrivate(tool: RegisteredTool): boolean {
  const form = privacy.selector ? formOf(tool) : undefined;
  if (!form) return false;
  return Boolean(privacyModeOf(form)) || queryDeep(form, privacy.selector).length > 0;
}

/** Masks, in each string of a value, the text that the page shows in masked or blocked elements. */
export function hideMaskedText<T>(value: T): T {
  const pieces = new Set<string>();
  for (const root of privacy.selector ? queryDeep(document, privacy.selector) : []) {
    const walker = document.createTreeWalker(root);
    for (let node: Node | null = root; node; node = walker.nextNode()) {
      const isField = node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement;
      const piece = (isField ? (node as HTMLInputElement).value : (node.nodeValue ?? "")).trim();
      if (piece.length >= MIN_MASKED_CHARS) pieces.add(piece);
    }
  }
  const longestFirst = [...pieces].sort((a, b) => b.length - a.length);
  return mapStrings(value, (text) =>
    longestFirst.reduce((rest, one) => rest.replaceAll(one, maskText), text),
  );
}

/** The usable tools of this document. Those of its frames are left out. */
async function ownTools(): Promise<{ registered: RegisteredTool; tool: PageTool }[]> {
  const all = (await modelContext()?.getTools()) ?? [];
  const usable = all.filter((one) => one.window === window && !isPrivate(one)).slice(0, MAX_TOOLS);
  const words = hideMaskedText(usable.map(({ title, description }) => ({ title, description })));
  const source = { origin: self.origin, loadedAt: performance.timeOrigin };
  return usable
    .map((registered, index) => {
      const { window: _, ...definition } = registered;
      return { registered, tool: { ...definition, ...words[index], ...source } };
    })
    .filter(({ tool }) => JSON.stringify(tool).length <= MAX_DEFINITION_CHARS);
}

/** Empty in a browser without WebMCP. */
export const listPageTools = async (): Promise<PageTool[]> => (await ownTools()).map(({ tool }) => tool);

/** Runs a tool, if this document has it exactly as it was listed. RECIPE_NOT_FOUND means that nothing ran. */
export async function runPageTool(
  listed: PageTool,
  input: object,
  timeoutMs: number,
): Promise<PageToolOutcome> {
  const match = (await ownTools()).find(({ tool }) => JSON.stringify(tool) === JSON.stringify(listed));
  const context = modelContext();
  if (!match || !context)
    throw new ToolError("RECIPE_NOT_FOUND", "The page has changed or withdrawn this tool.", {
      next: "Call search_capabilities again.",
    });
  const [deadline, ended] = [new AbortController(), new AbortController()];
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  // A form that does not submit itself is only filled, and its call stays open until someone submits it.
  const filled = new Promise<PageToolOutcome>((resolve) => {
    if (formOf(match.registered)?.matches(":not([toolautosubmit])"))
      context.addEventListener("toolactivated", () => resolve({ status: "filled" }), ended);
  });
  const running = context.executeTool(match.registered, input, deadline).then(readOutput, (error) => {
    if (deadline.signal.aborted)
      throw new ToolError(
        "PAGE_UNRESPONSIVE",
        `The page's tool did not finish within ${timeoutMs / 1000} s.`,
      );
    if (error instanceof DOMException) return { status: "failed" } as const;
    throw new ToolError("PAGE_ERROR", errorMessage(error));
  });
  return Promise.race([running, filled]).finally(() => {
    clearTimeout(timer);
    ended.abort();
  });
}

function readOutput(text: string | null): PageToolOutcome {
  if (text === null) return { status: "navigated" };
  // Chrome gives this word for a tool that returned nothing.
  if (text === "undefined") return { status: "returned", output: null };
  const start = text.slice(0, MAX_OUTPUT_CHARS);
  const json: unknown = /^[[{]/.test(start) ? attempt(() => JSON.parse(start)) : undefined;
  return { status: "returned", output: hideMaskedText(json ?? start) };
}
