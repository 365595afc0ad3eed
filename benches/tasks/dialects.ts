// How each MCP server names the same actions, and how its replies list a page's controls.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { stringsOf } from "../../tests/e2e/harness/agent";

export type Call = [tool: string, args: object];
export type Gesture = { isDouble?: boolean; isRight?: boolean };
export type Offset = { x: number; y: number };

export interface Control {
  ref: string;
  /** Such as `button "Save"`. */
  label: string;
  /** The text of its table row or list item, else of its own line. */
  line: string;
}

export interface Dialect {
  open(url: string): Call;
  /** Says how to leave the last page, if the reply shows that it asked. */
  confirmLeaving(reply: string): Call | undefined;
  snapshot(): Call;
  find(words: string): Call;
  click(ref: string, gesture: Gesture): Call;
  type(ref: string, text: string): Call;
  select(ref: string, label: string): Call;
  press(key: string): Call;
  upload(ref: string, path: string): Call[];
  drag(from: string, to: string, offset?: Offset): Call;
  waitFor(text: string): Call;
  readDownload(reply: string, call: (call: Call) => Promise<string>, folder: string): Promise<string>;
  /** Undoes a reply's JSON escapes. */
  plainText(reply: string): string;
  controls(text: string): Control[];
}

export const FSB: Dialect = {
  open: (url) => ["navigate", { url }],
  confirmLeaving: () => undefined,
  snapshot: () => ["get_page_snapshot", {}],
  find: (words) => ["get_page_snapshot", { find: words }],
  click: (selector, { isDouble, isRight }) => [
    isDouble ? "double_click" : isRight ? "right_click" : "click",
    { selector },
  ],
  type: (selector, text) => ["type_text", { selector, text }],
  select: (selector, value) => ["select_option", { selector, value }],
  press: (key) => ["press_key", { key }],
  upload: (selector, file_path) => [["upload_file", { selector, file_path }]],
  drag: (sourceSelector, targetSelector, offset) => [
    "drag_drop",
    { sourceSelector, targetSelector, targetX: offset?.x, targetY: offset?.y },
  ],
  waitFor: (text) => ["wait_for", { text, timeout_ms: 30_000 }],
  readDownload: (_, call) => call(["read_download", {}]),
  plainText: (reply) => stringsOf(JSON.parse(reply)).join("\n"),
  controls: (text) =>
    text
      .split("\n")
      .flatMap((line) =>
        [...line.matchAll(/`(e\d+): ([^`]*)/g)].map(([, ref, label]) => ({ ref, label, line })),
      ),
};

/** Reads the tree of `- role "name" [ref=e1]: text`. A node with no name is known by its text. */
function treeControls(text: string): Control[] {
  const lines = text.split("\n").map((line) => line.replace(/- '(.*)'(:|$)/, "- $1$2"));
  const depthOf = (line: string) => line.search(/\S/);
  const subtree = (at: number) => {
    const end = lines.findIndex((line, index) => index > at && depthOf(line) <= depthOf(lines[at]));
    return lines.slice(at, end < 0 ? undefined : end).join("\n");
  };
  const path: number[] = [];
  return lines.flatMap((line, at) => {
    while (path.length && depthOf(lines[path.at(-1)]) >= depthOf(line)) path.pop();
    path.push(at);
    const [, role, name, ref, own = ""] =
      line.match(/- (\w+)(?: "(.*?)")? (?:\[.*)?\[ref=(\w+)\][^:]*(?:: "?(.*?)"?)?:?$/) ?? [];
    if (!ref) return [];
    const row = path.findLast((index) => /- (row|listitem)\b/.test(lines[index])) ?? at;
    const inner = subtree(at).match(/(?:\]|- text): "?([^"\n]+)/)?.[1] ?? "";
    return { ref, label: `${role} "${name ?? (own || inner)}"`, line: subtree(row) };
  });
}

export const PLAYWRIGHT_MCP: Dialect = {
  open: (url) => ["browser_navigate", { url }],
  confirmLeaving: (reply) =>
    reply.includes('"beforeunload" dialog') ? ["browser_handle_dialog", { accept: true }] : undefined,
  snapshot: () => ["browser_snapshot", {}],
  find: (text) => ["browser_find", { text }],
  click: (target, { isDouble, isRight }) => [
    "browser_click",
    { target, doubleClick: isDouble, button: isRight && "right" },
  ],
  type: (target, text) => ["browser_type", { target, text }],
  select: (target, label) => ["browser_select_option", { target, values: [label] }],
  press: (key) => ["browser_press_key", { key }],
  upload: (target, path) => [
    ["browser_click", { target }],
    ["browser_file_upload", { paths: [path] }],
  ],
  // It has no offsets.
  drag: (startTarget, endTarget) => ["browser_drag", { startTarget, endTarget }],
  waitFor: (text) => ["browser_wait_for", { text, time: 30 }],
  // It saves the file where a client with access to the disk can read it, which costs no call here.
  readDownload: async (reply, _, folder) =>
    readFileSync(resolve(folder, reply.match(/Downloaded file .* to "(.*)"/)?.[1] ?? "no download"), "utf8"),
  plainText: (reply) => reply,
  controls: treeControls,
};
