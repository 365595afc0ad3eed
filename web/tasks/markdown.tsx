// Renders a model's reply as Markdown, with diagrams and charts. Any page may have dictated the reply, so the
// result runs nothing and fetches nothing.

import DOMPurify from "dompurify";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { useLoaded } from "../ui/use-async";
import { errorMessage } from "../util/errors";
import { inWorker } from "../util/worker-rpc";
import { Chart, chartTable, DataTable } from "./chart";
import { parseChart } from "./chart-spec";
import { useDark } from "./use-dark";
import type { layOut } from "./workers/diagram";
import type { Part, parse } from "./workers/markdown";

const parseReply = inWorker<typeof parse>("markdown");
const layOutDiagram = inWorker<typeof layOut>("diagram");
const SANITIZE_OPTIONS = {
  ALLOWED_TAGS:
    "p br hr h3 h4 h5 h6 strong em del code pre blockquote ul ol li a table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "start", "align"],
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
};

const purifier = DOMPurify();
purifier.addHook("afterSanitizeAttributes", (element) => {
  const href = element.getAttribute("href") ?? "";
  // A relative link would lead to one of our own pages.
  if (/^(https?:\/\/|mailto:)/i.test(href))
    Object.assign(element, { target: "_blank", rel: "noopener noreferrer", title: href });
  else element.removeAttribute("href");
  if (element.matches("pre, table")) element.setAttribute("tabindex", "0");
});

/** Shows the source of something that could not be drawn, and why. */
function RenderError(props: {
  kind: "diagram" | "chart" | "reply";
  code: string;
  reason: string;
}): JSX.Element {
  const { kind, code } = props;
  const reason = props.reason.split("\n")[0]?.slice(0, 300);
  return (
    <figure class="figure">
      <figcaption class="notice warn">{t("cannot-draw", { kind, reason })}</figcaption>
      <pre class="source">{code}</pre>
    </figure>
  );
}

/** Shows a Mermaid diagram as an image, so that its SVG runs no script, loads nothing and styles nothing. */
function Diagram({ code }: { code: string }): JSX.Element {
  const isDark = useDark();
  const [isBroken, setIsBroken] = useState(false);
  const { value, error } = useLoaded(() => layOutDiagram(code, isDark), [code, isDark]);
  if (error || isBroken)
    return <RenderError kind="diagram" code={code} reason={error ?? t("invalid-image")} />;
  if (!value) return <p class="hint">{t("drawing-a-diagram")}</p>;
  return (
    <figure class="figure">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else to focus */}
      <div class="diagram" tabIndex={0}>
        <img
          src={`data:image/svg+xml,${encodeURIComponent(value.svg.toWellFormed())}`}
          alt={t("diagram-type", { type: value.diagramType })}
          width={value.width}
          height={value.height}
          // Any smaller, its words could not be read.
          style={{ minWidth: `${value.width * 0.6}px` }}
          onError={() => setIsBroken(true)}
        />
      </div>
      <details class="disclosure">
        <summary>{t("show-as-text")}</summary>
        <pre class="source">{code}</pre>
      </details>
    </figure>
  );
}

function renderChart(code: string): JSX.Element {
  try {
    const spec = parseChart(code);
    return (
      <div>
        <Chart spec={spec} />
        <DataTable {...chartTable(spec)} />
      </div>
    );
  } catch (error) {
    return <RenderError kind="chart" code={code} reason={errorMessage(error)} />;
  }
}

function renderPart({ kind, code }: Part): JSX.Element {
  if (kind === "chart") return renderChart(code);
  if (kind === "mermaid") return <Diagram key={code} code={code} />;
  const html = purifier.sanitize(code, SANITIZE_OPTIONS);
  return <div class="prose" dir="auto" dangerouslySetInnerHTML={{ __html: html }} />;
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const { value, error } = useLoaded(() => parseReply(text), [text]);
  const parts = useMemo(() => value?.map(renderPart), [value]);
  const failure = error && <RenderError kind="reply" code={text} reason={error} />;
  return <div class="markdown">{failure || parts || <p class="hint">{t("loading")}</p>}</div>;
}
