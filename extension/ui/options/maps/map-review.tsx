// A map before it is kept or published: everything in it, with a way to leave pages out.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { graphOf, type SiteMap } from "../../../../web/api/site-map";
import { drawGraph } from "../../../../web/ui/graph";
import { Failure, useAction } from "../../../../web/ui/parts";
import { Card } from "../../components/form";
import { worker } from "../../components/worker-client";

const BY_PATH = ["pages", "keySelectors", "pageElements", "pagePurposes"];

function without(map: SiteMap, paths: string[]): SiteMap {
  const kept = (path: string) => !paths.includes(path);
  const filtered = (name: string) =>
    Object.fromEntries(Object.entries(map[name] ?? {}).filter(([path]) => kept(path)));
  return {
    ...map,
    ...Object.fromEntries(BY_PATH.filter((name) => name in map).map((name) => [name, filtered(name)])),
    navigation: map.navigation.filter(({ path }) => kept(path)),
    pageLinks: map.pageLinks.filter(({ from, to }) => kept(from) && kept(to)),
    forms: map.forms
      .filter(({ page }) => kept(page))
      .map((form) => (kept(form.action) ? form : { ...form, action: "" })),
  };
}

const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function MapReview({ draft, handle }: { draft: SiteMap; handle: string }): JSX.Element {
  const { act, busy, error } = useAction();
  const graph = useRef<HTMLDivElement>(null);
  const [left, setLeft] = useState<string[]>([]);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const {
    description = draft.description,
    category = draft.category,
    workflows = draft.workflows.join("\n"),
    tips = draft.tips.join("\n"),
  } = typed;
  const map = {
    ...without(draft, left),
    description,
    category,
    workflows: linesOf(workflows),
    tips: linesOf(tips),
  };

  useLayoutEffect(() => {
    const words = {
      label: "Pages and the links between them",
      hint: "Grey pages were linked to, but not visited.",
    };
    if (graph.current) drawGraph(graph.current, graphOf(map), words);
  }, [left]);

  const field = (name: string, label: string, value: string, isLong = false) => {
    const props = {
      class: "input",
      value,
      onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
        setTyped({ ...typed, [name]: currentTarget.value }),
    };
    return (
      <div class="field">
        <label for={name}>{label}</label>
        {isLong ? <textarea id={name} {...props} /> : <input id={name} {...props} />}
      </div>
    );
  };

  return (
    <Card title={`Review the map of ${draft.domain}`}>
      <p class="notice warn">
        Nothing is published yet. A crawl leaves out query strings and likely personal data, but it can miss a
        name: read this first.
      </p>
      <div ref={graph} />
      <fieldset class="scopes pages">
        <legend>Pages to include</legend>
        {Object.entries(draft.pages).map(([path, { title }]) => (
          <label key={path}>
            <input
              type="checkbox"
              checked={!left.includes(path)}
              onChange={() =>
                setLeft(left.includes(path) ? left.filter((one) => one !== path) : [...left, path])
              }
            />
            <span>
              <code>{path}</code> {title}
              <span class="hint">{draft.keySelectors[path]?.map(({ selector }) => selector).join("  ")}</span>
            </span>
          </label>
        ))}
      </fieldset>
      {field("description", "Description", description)}
      {field("category", "Category", category)}
      {field("workflows", "Workflows, one a line", workflows, true)}
      {field("tips", "Tips, one a line", tips, true)}
      {field("handle", "Your handle on the hub", typed.handle ?? handle)}
      <details>
        <summary>Exactly what would be published</summary>
        <pre>{JSON.stringify(map, null, 2)}</pre>
      </details>
      <Failure error={error} />
      <div class="buttons">
        <button
          type="button"
          class="button primary"
          disabled={busy}
          onClick={() => act(() => worker.maps.publish(map, typed.handle ?? ""))}
        >
          Publish
        </button>
        <button type="button" class="button" disabled={busy} onClick={() => act(() => worker.maps.keep(map))}>
          Keep without publishing
        </button>
        <button type="button" class="button quiet" onClick={() => worker.maps.review(null)}>
          Discard
        </button>
      </div>
    </Card>
  );
}
