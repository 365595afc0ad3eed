// The worker that parses a reply into prose, diagrams and charts.
import { Marked, type Token } from "marked";
import { serve } from "../../util/worker-rpc";

/** Further diagrams and charts show as their code. */
const MAX_FIGURES = 8;

/** A piece of a reply. The `code` of prose is HTML that has not been sanitised yet. */
export type Part = { kind: "prose" | "mermaid" | "chart"; code: string };

const escapeHtml = (text: string) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

const marked = new Marked({
  breaks: true,
  renderer: {
    // A reply that quotes a tag means it as text.
    html: ({ text }) => (/^<br ?\/?>$/i.test(text) ? text : escapeHtml(text)),
    // Loading an image would tell its host whatever the model put in the address.
    image: ({ href, text }) => `<a href="${escapeHtml(href)}">${escapeHtml(text || "Image")}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    heading({ tokens, depth }) {
      const tag = `h${Math.min(6, depth + 2)}`;
      return `<${tag}>${this.parser.parseInline(tokens)}</${tag}>`;
    },
  },
});

export function parse(text: string): Part[] {
  const parts: Part[] = [];
  let [prose, figures]: [Token[], number] = [[], 0];
  const flushProse = () => {
    const code = marked.parser(prose);
    if (code) parts.push({ kind: "prose", code });
    prose = [];
  };
  for (const token of marked.lexer(text)) {
    const kind =
      token.type === "code" && /^(mermaid|chart)(\.?js)?\b/.exec(token.lang?.toLowerCase() ?? "")?.[1];
    if (kind && figures++ < MAX_FIGURES) {
      flushProse();
      parts.push({ kind: kind as Part["kind"], code: token.text });
    } else prose.push(token);
  }
  flushProse();
  return parts;
}

serve(parse);
