// Lets the owner read and edit a site map, string by string, before it is saved or published.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Failure, Row } from "../../../../web/ui/components";
import { plural, relativeTime } from "../../../../web/ui/format";
import { drawGraph } from "../../../../web/ui/graph";
import { siteMapGraph } from "../../../../web/ui/site-map-graph";
import { type Action, useAction, useLoaded } from "../../../../web/ui/use-async";
import { applyReview, type Draft, type Edits, linesOf } from "../../../background/features/site-maps/draft";
import { mentionsAny } from "../../../background/features/site-maps/map-strings";
import { Field, inputProps } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { AppOffer } from "./app-offer";
import type { MapsState } from "./saved-map";
import { StringList } from "./string-list";

type ReviewsProps = { state: MapsState; handle: string; server: string };

/** Shows the newest open review, or the one that the owner picks, and lists the others. */
export function Reviews({ state: { drafts, saved }, ...hub }: ReviewsProps): JSX.Element | null {
  // It outlives a review, which is replaced if its map turns out to have changed.
  const action = useAction();
  const [picked, setPicked] = useState<{ id: string; newestAt?: number }>();
  const newestAt = drafts[0]?.openedAt;
  const shown = drafts.find(({ id }) => id === picked?.id && newestAt === picked.newestAt) ?? drafts[0];
  if (!shown) return null;
  const hasOwn = saved.some(({ hub, domain }) => !hub && domain === shown.domain);
  return (
    <>
      <LoadedReview key={shown.id} id={shown.id} hasOwn={hasOwn} action={action} {...hub} />
      {drafts.length > 1 && (
        <Card title="Also waiting for your review">
          <ul class="rows" aria-label="Waiting reviews">
            {drafts
              .filter((draft) => draft !== shown)
              .map(({ id, domain, openedAt }) => (
                <Row key={id} title={domain} detail={[`Opened ${relativeTime(openedAt)}`]}>
                  <Button label="Open" onClick={() => setPicked({ id, newestAt })} />
                </Row>
              ))}
          </ul>
        </Card>
      )}
    </>
  );
}

type ReviewProps = { id: string; hasOwn: boolean; action: Action; handle: string; server: string };

function LoadedReview(props: ReviewProps): JSX.Element {
  const { value: draft, error } = useLoaded(() => worker.maps.draft(props.id), []);
  return draft ? <MapReview draft={draft} {...props} /> : <Failure error={error} />;
}

function MapReview({
  id,
  draft,
  hasOwn,
  action,
  handle,
  server,
}: ReviewProps & { draft: Draft }): JSX.Element {
  const { act, busy, error } = action;
  const card = useRef<HTMLDivElement>(null);
  const graph = useRef<HTMLDivElement>(null);
  const [edits, setEdits] = useState(draft.edits);
  const autosave = useAction();
  const change = (changes: Partial<Edits>) => {
    setEdits((before) => ({ ...before, ...changes }));
    void autosave.act(() => worker.maps.editDraft(id, changes));
  };
  const { map, strings } = useMemo(() => applyReview(draft, edits), [edits]);
  const { domain } = map;
  const isInstalled = draft.source === "installed";
  const canPublish = !(isInstalled && hasOwn);

  const published = useLoaded(() => worker.maps.published(domain), []);
  const leftOut = new Set(strings.filter(({ isInResult }) => !isInResult).map(({ text }) => text));
  const isRemoved = mentionsAny(edits.removed);
  const isUnwanted = (text: string) => leftOut.has(text) || (isRemoved(text) && !edits.kept.includes(text));
  const stillPublic = published.value?.strings.filter(isUnwanted).length ?? 0;
  const erasesEarlier = edits.erasesEarlier ?? stillPublic > 0;
  const privateCount = strings.filter(({ concern, isInResult }) => concern && isInResult).length;

  useLayoutEffect(() => card.current?.scrollIntoView({ block: "nearest" }), []);
  useLayoutEffect(() => {
    const hint = "Grey pages were linked to, but not visited.";
    const labels = { label: "Pages and the links between them", hint };
    if (graph.current) drawGraph(graph.current, siteMapGraph(map), labels);
  }, [edits.removed, edits.kept]);

  const renderField = (name: "description" | "category" | "workflows" | "tips", label: string) => {
    const saved = draft.map[name];
    const Control = Array.isArray(saved) ? "textarea" : "input";
    const value = edits[name] ?? [saved].flat().join("\n");
    const dropped = (Array.isArray(saved) ? linesOf(value) : [value]).find((line) => leftOut.has(line));
    return (
      <Field
        id={name}
        label={label}
        hint={dropped && `“${dropped}” is left out. Tick it above to include it.`}
      >
        <Control id={name} {...inputProps(value, (text) => change({ [name]: text }))} />
      </Field>
    );
  };

  return (
    <Card title={`Review the map of ${domain}`}>
      <div ref={card}>
        <PublicNotice published={published} stillPublic={stillPublic} server={server} />
      </div>
      <p class="hint">
        {SOURCE_NOTES[draft.source]}
        {hasOwn &&
          (draft.source === "crawl" || draft.source === "other") &&
          " Saving replaces your map of this site."}
      </p>
      {draft.source === "crawl" && !draft.map.app && <AppOffer site={domain} />}
      <div ref={graph} />
      <StringList strings={strings} paths={Object.keys(draft.map.pages)} choices={edits} onChange={change} />
      {renderField("description", "Description")}
      {renderField("category", "Category")}
      {renderField("workflows", "Workflows, one a line")}
      {renderField("tips", "Tips, one a line")}
      {canPublish && (
        <Field id="handle" label="Your handle on the hub">
          <input id="handle" {...inputProps(edits.handle ?? handle, (text) => change({ handle: text }))} />
        </Field>
      )}
      {canPublish && published.value && (
        <div class="option-list">
          <label>
            <input
              type="checkbox"
              checked={erasesEarlier}
              onChange={() => change({ erasesEarlier: !erasesEarlier })}
            />
            <span>
              <strong>Erase earlier revisions when I publish</strong>
              <span class="hint">
                Otherwise anyone can still read them. Copies that people have installed or downloaded stay
                either way.
              </span>
            </span>
          </label>
        </div>
      )}
      <details>
        <summary>The map as a file</summary>
        <pre>{JSON.stringify(map, null, 2)}</pre>
      </details>
      {canPublish && (
        <p class={privateCount > 0 ? "notice warn" : "notice"}>
          Publishing shows anyone the domain, your handle, the map’s counts and dates, and the{" "}
          {plural(strings.length - leftOut.size, "string")} that this review includes.
          {privateCount > 0 && ` You have ticked ${privateCount} that may be private.`}
        </p>
      )}
      <Failure error={error ?? autosave.error} />
      <div class="buttons">
        {canPublish && (
          <Button
            label="Publish"
            variant={isInstalled ? undefined : "primary"}
            disabled={busy}
            onClick={() => act(() => worker.maps.publishDraft(id, { ...edits, erasesEarlier }))}
          />
        )}
        <Button
          label="Keep without publishing"
          variant={isInstalled ? "primary" : undefined}
          disabled={busy}
          onClick={() => act(() => worker.maps.keepDraft(id, edits))}
        />
        <Button
          label="Discard"
          variant="quiet"
          disabled={busy}
          onClick={() => act(() => worker.maps.discardDraft(id))}
        />
      </div>
    </Card>
  );
}

const SOURCE_NOTES: Record<Draft["source"], string> = {
  crawl: "Every string of the map is listed below. Untick one to remove it everywhere.",
  other:
    "Every string of the map is listed below. They were not compared with the signed-out site, so look for names.",
  own: "Every string of the map is listed below. Untick one to remove it everywhere.",
  installed: "This is your copy of a map from the hub. Keeping it changes only that copy.",
};

interface PublicNoticeProps {
  published: { value?: Awaited<ReturnType<typeof worker.maps.published>>; error?: string };
  /** How many strings that the review leaves out are in the newest published revision. */
  stillPublic: number;
  server: string;
}

/** Says what the hub shows of the owner's map of this site at present. */
function PublicNotice({ published: { value, error }, stillPublic, server }: PublicNoticeProps): JSX.Element {
  if (error) return <p class="notice warn">FSB could not ask the hub what you have published: {error}</p>;
  if (value === undefined) return <p class="notice">Asking the hub what you have published…</p>;
  if (value === null) return <p class="notice">You have published no map of this site.</p>;
  const { summary, revisions } = value;
  if (summary.hidden)
    return <p class="notice warn">The operator has hidden your published map of this site.</p>;
  return (
    <p class="notice warn">
      <a href={`${server}/sitemaps/${summary.domain}?id=${summary.id}`} target="_blank" rel="noreferrer">
        Revision {summary.revision}
      </a>{" "}
      of your map is public now{revisions > 1 && `, with ${plural(revisions - 1, "earlier revision")}`}.
      {stillPublic > 0 && ` It has ${plural(stillPublic, "string")} that this review leaves out.`} That
      changes only when you publish or withdraw.
    </p>
  );
}
