// Lets the owner read and edit a site map, and leave pages out, before it is saved or published.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { SiteMap } from "../../../../web/api/site-map";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { drawGraph } from "../../../../web/ui/graph";
import { siteMapGraph } from "../../../../web/ui/site-map-graph";
import { useAction } from "../../../../web/ui/use-async";
import { Field, inputProps, toggled } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";

const FIELDS_KEYED_BY_PATH = ["pages", "keySelectors", "pageElements", "pagePurposes"];

/** Removes the pages at `paths` from a map, with every link and form that names them. */
function withoutPages(map: SiteMap, paths: string[]): SiteMap {
  const isIncluded = (path: string) => !paths.includes(path);
  const filterField = (name: string) =>
    Object.fromEntries(Object.entries(map[name] ?? {}).filter(([path]) => isIncluded(path)));
  return {
    ...map,
    ...Object.fromEntries(
      FIELDS_KEYED_BY_PATH.filter((name) => name in map).map((name) => [name, filterField(name)]),
    ),
    navigation: map.navigation.filter(({ path }) => isIncluded(path)),
    pageLinks: map.pageLinks.filter(({ from, to }) => isIncluded(from) && isIncluded(to)),
    forms: map.forms
      .filter(({ page }) => isIncluded(page))
      .map((form) => (isIncluded(form.action) ? form : { ...form, action: "" })),
  };
}

const nonEmptyLines = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function MapReview({ draft, handle }: { draft: SiteMap; handle: string }): JSX.Element {
  const { act, busy, error } = useAction();
  const graph = useRef<HTMLDivElement>(null);
  const [excluded, setExcluded] = useState<string[]>([]);
  const [edits, setEdits] = useState<Record<string, string>>({});
  const {
    description = draft.description,
    category = draft.category,
    workflows = draft.workflows.join("\n"),
    tips = draft.tips.join("\n"),
  } = edits;
  const map = {
    ...withoutPages(draft, excluded),
    description,
    category,
    workflows: nonEmptyLines(workflows),
    tips: nonEmptyLines(tips),
  };

  useLayoutEffect(() => {
    const hint = "Grey pages were linked to, but not visited.";
    const labels = { label: "Pages and the links between them", hint };
    if (graph.current) drawGraph(graph.current, siteMapGraph(map), labels);
  }, [excluded]);

  const renderField = (id: string, label: string, value: string, Control: "input" | "textarea" = "input") => (
    <Field id={id} label={label}>
      <Control id={id} {...inputProps(value, (text) => setEdits({ ...edits, [id]: text }))} />
    </Field>
  );
  const publish = () => act(() => worker.maps.publish(map, edits.handle ?? ""));

  return (
    <Card title={`Review the map of ${draft.domain}`}>
      <p class="notice warn">
        Nothing is published yet. A crawl leaves out query strings and likely personal data, but it can miss a
        name: read this first.
      </p>
      <div ref={graph} />
      <fieldset class="option-list page-list">
        <legend>Pages to include</legend>
        {Object.entries(draft.pages).map(([path, { title }]) => (
          <label key={path}>
            <input
              type="checkbox"
              checked={!excluded.includes(path)}
              onChange={() => setExcluded(toggled(excluded, path))}
            />
            <span>
              <code>{path}</code> {title}
              <span class="hint">{draft.keySelectors[path]?.map(({ selector }) => selector).join("  ")}</span>
            </span>
          </label>
        ))}
      </fieldset>
      {renderField("description", "Description", description)}
      {renderField("category", "Category", category)}
      {renderField("workflows", "Workflows, one a line", workflows, "textarea")}
      {renderField("tips", "Tips, one a line", tips, "textarea")}
      {renderField("handle", "Your handle on the hub", edits.handle ?? handle)}
      <details>
        <summary>Exactly what would be published</summary>
        <pre>{JSON.stringify(map, null, 2)}</pre>
      </details>
      <Failure error={error} />
      <div class="buttons">
        <Button label="Publish" variant="primary" disabled={busy} onClick={publish} />
        <Button
          label="Keep without publishing"
          disabled={busy}
          onClick={() => act(() => worker.maps.keep(map))}
        />
        <Button label="Discard" variant="quiet" onClick={() => worker.maps.review(null)} />
      </div>
    </Card>
  );
}
