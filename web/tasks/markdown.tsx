// A model's reply, which any page may have dictated: Markdown that runs nothing and fetches nothing.
import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { errorMessage } from "../api";
import { useLoaded } from "../ui/parts";
import { Chart, Figures, tableOf } from "./chart";
import { parseChart } from "./chart-spec";
import { useDark } from "./use-dark";

/** Further diagrams and charts show as their code. */
const MAX_FIGURES = 8;
const MAX_DIAGRAM_CHARS = 8000;
const MAX_EDGES = 200;
const CLEAN = {
  ALLOWED_TAGS:
    "p br hr h3 h4 h5 h6 strong em del code pre blockquote ul ol li a table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "start", "align"],
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
};

const asText = (text: string) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const marked = new Marked({
  breaks: true,
  renderer: {
    // A reply that quotes a tag means it as text.
    html: ({ text }) => (/^<br ?\/?>$/i.test(text) ? text : asText(text)),
    // Loading an image would tell its host whatever the model put in the address.
    image: ({ href, text }) => `<a href="${asText(href)}">${asText(text || "Image")}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    heading({ tokens, depth }) {
      const tag = `h${Math.min(6, depth + 2)}`;
      return `<${tag}>${this.parser.parseInline(tokens)}</${tag}>`;
    },
  },
});

const purifier = DOMPurify();
purifier.addHook("afterSanitizeAttributes", (element) => {
  const href = element.getAttribute("href") ?? "";
  // A relative link would lead to one of our own pages.
  if (/^(https?:\/\/|mailto:)/i.test(href))
    Object.assign(element, { target: "_blank", rel: "noopener noreferrer", title: href });
  else element.removeAttribute("href");
  if (element.matches("pre, table")) element.setAttribute("tabindex", "0");
});

function Undrawn({ kind, code, reason }: { kind: string; code: string; reason: string }): JSX.Element {
  return (
    <figure class="figure">
      <figcaption class="notice warn">
        The {kind} cannot be drawn: {reason.split("\n")[0]?.slice(0, 300)}
      </figcaption>
      <pre class="source">{code}</pre>
    </figure>
  );
}

/** As an image, an SVG runs no script, loads nothing and cannot style the page. */
function Diagram({ code }: { code: string }): JSX.Element {
  const isDark = useDark();
  const [isBroken, setIsBroken] = useState(false);
  const { value, error } = useLoaded(async () => {
    if (code.length > MAX_DIAGRAM_CHARS)
      throw new Error(`It is longer than ${MAX_DIAGRAM_CHARS} characters.`);
    const { render } = await import("mermaid");
    const config = {
      securityLevel: "strict",
      maxEdges: MAX_EDGES,
      theme: isDark ? "dark" : "default",
    } as const;
    return render("diagram", code, { config });
  }, [code, isDark]);
  if (error || isBroken)
    return <Undrawn kind="diagram" code={code} reason={error ?? "It is not a valid image."} />;
  if (!value) return <p class="hint">Drawing a diagram…</p>;
  return (
    <figure class="figure">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else to focus */}
      <div class="diagram" tabIndex={0}>
        <img
          src={`data:image/svg+xml,${encodeURIComponent(value.svg.toWellFormed())}`}
          alt={`Diagram: ${value.diagramType}`}
          width={value.width}
          height={value.height}
          // Any smaller, its words could not be read.
          style={{ minWidth: `${value.width * 0.6}px` }}
          onError={() => setIsBroken(true)}
        />
      </div>
      <details class="figures">
        <summary>Show as text</summary>
        <pre class="source">{code}</pre>
      </details>
    </figure>
  );
}

function chartOf(code: string): JSX.Element {
  try {
    const spec = parseChart(code);
    return (
      <div>
        <Chart spec={spec} />
        <Figures {...tableOf(spec)} />
      </div>
    );
  } catch (error) {
    return <Undrawn kind="chart" code={code} reason={errorMessage(error)} />;
  }
}

function partsOf(text: string): JSX.Element[] {
  const parts: JSX.Element[] = [];
  let [prose, figures]: [Token[], number] = [[], 0];
  const endProse = () => {
    const __html = purifier.sanitize(marked.parser(prose), CLEAN);
    if (__html) parts.push(<div class="prose" dir="auto" dangerouslySetInnerHTML={{ __html }} />);
    prose = [];
  };
  for (const token of marked.lexer(text)) {
    const kind =
      token.type === "code" && /^(mermaid|chart)(\.?js)?\b/.exec(token.lang?.toLowerCase() ?? "")?.[1];
    if (!kind || figures++ >= MAX_FIGURES) {
      prose.push(token);
      continue;
    }
    endProse();
    parts.push(kind === "chart" ? chartOf(token.text) : <Diagram key={token.text} code={token.text} />);
  }
  endProse();
  return parts;
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const parts = useMemo(() => {
    try {
      return partsOf(text);
    } catch (error) {
      // Nesting thousands deep overflows the parser's stack.
      return <Undrawn kind="reply" code={text} reason={errorMessage(error)} />;
    }
  }, [text]);
  return <div class="markdown">{parts}</div>;
}
