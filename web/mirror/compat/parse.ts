// Reads a stock source's HTML back into the tree that it was written from.
//
// A browser's parser would restructure it, which puts ids on the wrong elements, and can be made to
// take quadratic time. Serialised HTML is well nested, so its tags are taken as they stand.
import { Tokenizer } from "htmlparser2";
import { HOLDS_HTML, type Markup, type Nid, VOID } from "./wire";

/** Deeper elements are counted, for the ids' sake, and left out. */
const MAX_DEPTH = 500;

export interface Parsed {
  /** As in the model: with a prefix outside HTML. */
  name: string;
  attributes: Map<string, string>;
  children: (Parsed | string)[];
  nid?: Nid;
}

function nameUnder(parent: string, tag: string): string {
  const prefix = HOLDS_HTML.test(parent) ? undefined : /^(svg|math) /.exec(parent)?.[1];
  const lower = tag.toLowerCase();
  if (prefix) return `${prefix} ${tag}`;
  return lower === "svg" || lower === "math" ? `${lower} ${lower}` : lower;
}

/** `context` is the name of the element that the markup goes into. */
export function parse({ html: source, nodeIds }: Markup, context: string): (Parsed | string)[] {
  const html = String(source ?? "");
  const root: Parsed = { name: context, attributes: new Map(), children: [] };
  const open = [root];
  const counted: Parsed[] = [];
  let templates = 0;
  let element = root;
  let attribute = ["", ""];

  const top = () => open[open.length - 1] as Parsed;
  function append(child: Parsed | string): void {
    if (open.length > MAX_DEPTH || templates > 0) return;
    const { children } = top();
    const last = children.at(-1);
    if (typeof child === "string" && typeof last === "string") children[children.length - 1] = last + child;
    else children.push(child);
  }
  function start(isEmpty: boolean): void {
    append(element);
    if (templates === 0) counted.push(element);
    if (isEmpty || VOID.test(element.name)) return;
    open.push(element);
    if (element.name === "template") templates++;
  }
  const ignore = () => undefined;

  const tokenizer = new Tokenizer(
    { decodeEntities: true },
    {
      ontext: (from, to) => append(html.slice(from, to)),
      ontextentity: (code) => append(String.fromCodePoint(code)),
      onopentagname(from, to) {
        element = { name: nameUnder(top().name, html.slice(from, to)), attributes: new Map(), children: [] };
      },
      onattribname(from, to) {
        attribute = [html.slice(from, to), ""];
      },
      onattribdata(from, to) {
        attribute[1] += html.slice(from, to);
      },
      onattribentity(code) {
        attribute[1] += String.fromCodePoint(code);
      },
      onattribend: () => element.attributes.set(attribute[0] as string, attribute[1] as string),
      onopentagend: () => start(false),
      onselfclosingtag: () => start(element.name.includes(" ")),
      onclosetag(from, to) {
        const tag = html.slice(from, to).toLowerCase();
        // Hand-written HTML may leave a few end tags out.
        const near = open.slice(Math.max(1, open.length - 4)).reverse();
        const closed = near.findIndex(({ name }) => name.slice(name.indexOf(" ") + 1).toLowerCase() === tag);
        for (let i = 0; i <= closed; i++) if (open.pop()?.name === "template") templates--;
      },
      isInForeignContext: () => top().name.includes(" ") && !HOLDS_HTML.test(top().name),
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();

  // A sender may keep null slots for the elements that a browser's parser would add.
  const given = Array.isArray(nodeIds) ? nodeIds : [];
  const ids = given.length > counted.length ? given.filter((nid) => nid !== null) : given;
  for (const [i, one] of counted.entries()) one.nid = ids[i]?.toString();
  return root.children;
}
