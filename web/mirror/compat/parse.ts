// Parses a stock source's HTML back into the tree that it was written from.
//
// A browser's parser would restructure it, which puts ids on the wrong elements, and can be made to take
// quadratic time. Serialised HTML is well nested, so its tags are taken as they stand.
import { Tokenizer } from "htmlparser2";
import { HTML_INTEGRATION_POINTS, type Markup, type Nid, VOID_TAGS } from "./wire";

/** Deeper elements are left out, but still counted so that later ids line up. */
const MAX_DEPTH = 500;

export interface ParsedElement {
  /** Its name as in the model, with a prefix outside HTML. */
  name: string;
  attributes: Map<string, string>;
  children: (ParsedElement | string)[];
  nid?: Nid;
}

function nameUnder(parent: string, tag: string): string {
  const prefix = HTML_INTEGRATION_POINTS.test(parent) ? undefined : /^(svg|math) /.exec(parent)?.[1];
  const lower = tag.toLowerCase();
  if (prefix) return `${prefix} ${tag}`;
  return lower === "svg" || lower === "math" ? `${lower} ${lower}` : lower;
}

/** Parses markup and assigns its node ids. `context` is the name of the element that it goes into. */
export function parse({ html: source, nodeIds }: Markup, context: string): (ParsedElement | string)[] {
  const html = String(source ?? "");
  const root: ParsedElement = { name: context, attributes: new Map(), children: [] };
  const open = [root];
  const counted: ParsedElement[] = [];
  let templates = 0;
  let element = root;
  let attribute = ["", ""];

  const top = () => open[open.length - 1] as ParsedElement;
  function append(child: ParsedElement | string): void {
    if (open.length > MAX_DEPTH || templates > 0) return;
    const { children } = top();
    const last = children.at(-1);
    if (typeof child === "string" && typeof last === "string") children[children.length - 1] = last + child;
    else children.push(child);
  }
  function start(isEmpty: boolean): void {
    append(element);
    if (templates === 0) counted.push(element);
    if (isEmpty || VOID_TAGS.test(element.name)) return;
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
        const innermost = open.slice(Math.max(1, open.length - 4)).reverse();
        const closed = innermost.findIndex(
          ({ name }) => name.slice(name.indexOf(" ") + 1).toLowerCase() === tag,
        );
        for (let i = 0; i <= closed; i++) if (open.pop()?.name === "template") templates--;
      },
      isInForeignContext: () => top().name.includes(" ") && !HTML_INTEGRATION_POINTS.test(top().name),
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
