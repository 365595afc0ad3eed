// Lets the owner read and edit a site map, string by string, before it is saved or published.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { relativeTime } from "../../../../web/ui/format";
import { drawGraph } from "../../../../web/ui/graph";
import { siteMapGraph } from "../../../../web/ui/site-map-graph";
import { type Action, useAction, useLoaded } from "../../../../web/ui/use-async";
import {
  applyReview,
  cutByTyping,
  type Draft,
  type Edits,
  linesOf,
} from "../../../background/features/site-maps/draft";
import { mentionsAny } from "../../../background/features/site-maps/map-strings";
import { rich, t } from "../../../i18n/messages";
import { canonicalJson } from "../../../shared/canonical-json";
import { Field, inputProps } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { AppOffer } from "./app-offer";
import { type MapsState, mapName } from "./saved-map";
import { StringList } from "./string-list";

type ReviewsProps = { state: MapsState; handle: string; server: string };

/**
 * Shows the newest open review, or the one that the owner picks, and lists the others. When it ends, no older
 * one takes its place, since that could be mistaken for it and published.
 */
export function Reviews({ state: { drafts, saved }, ...hub }: ReviewsProps): JSX.Element {
  // It outlives a review, which is replaced if its map turns out to have changed.
  const action = useAction();
  const [picked, setPicked] = useState<{ openedAt: number; newestAt: number }>();
  const newestSeen = useRef(0);
  newestSeen.current = Math.max(newestSeen.current, drafts[0]?.openedAt ?? 0);
  const newestAt = newestSeen.current;
  const shownAt = picked?.newestAt === newestAt ? picked.openedAt : newestAt;
  const shown = drafts.find(({ openedAt }) => openedAt === shownAt);
  const others = drafts.filter((draft) => draft !== shown);
  const hasOwn = saved.some(({ hub, domain }) => !hub && domain === shown?.domain);
  return (
    <>
      {shown && <LoadedReview key={shown.id} id={shown.id} hasOwn={hasOwn} action={action} {...hub} />}
      {others.length > 0 && (
        <Card title={t("other-reviews")}>
          <ul class="rows" aria-label={t("waiting-reviews")}>
            {others.map(({ id, openedAt, ...map }) => (
              <Row
                key={id}
                title={mapName(map)}
                detail={[t("opened-time", { time: relativeTime(openedAt) })]}
              >
                <Button label={t("open")} onClick={() => setPicked({ openedAt, newestAt })} />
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
  /** Shows what another tab has done in this review. Returns whether there was anything. */
  const takeOtherTabsEdits = async () => {
    const stored = (await worker.maps.draft(id)).edits;
    const hasChanged = !autosave.error && canonicalJson(stored) !== canonicalJson(edits);
    if (hasChanged) setEdits(stored);
    return hasChanged;
  };
  useEffect(() => {
    const onFocus = () => void takeOtherTabsEdits().catch(console.info);
    addEventListener("focus", onFocus);
    return () => removeEventListener("focus", onFocus);
  });
  const save = (send: () => Promise<void>) =>
    act(async () => {
      if (await takeOtherTabsEdits()) throw new Error(t("review-changed-elsewhere"));
      await send();
    });
  const { map, strings } = useMemo(() => applyReview(draft, edits), [edits]);
  const { domain } = map;
  const isInstalled = draft.source === "installed";
  const canPublish = !(isInstalled && hasOwn);

  const published = useLoaded(() => worker.maps.published(domain), []);
  const leftOut = new Set(strings.filter(({ isInResult }) => !isInResult).map(({ text }) => text));
  const isRemoved = mentionsAny(edits.removed);
  const isUnwanted = (text: string) => leftOut.has(text) || (isRemoved(text) && !edits.kept.includes(text));
  const isCutByTyping = cutByTyping(draft.map, edits);
  const stillPublic =
    published.value?.strings.filter((text) => isUnwanted(text) || isCutByTyping(text)).length ?? 0;
  // A typed change may only be a rewording, which is no reason to erase the history unasked.
  const erasesEarlier = edits.erasesEarlier ?? published.value?.strings.some(isUnwanted) ?? false;
  const privateCount = strings.filter(({ concern, isInResult }) => concern && isInResult).length;

  useLayoutEffect(() => card.current?.scrollIntoView({ block: "nearest" }), []);
  useLayoutEffect(() => {
    const hint = t("map-graph-hint");
    const labels = { label: t("map-graph"), hint };
    if (graph.current) drawGraph(graph.current, siteMapGraph(map), labels);
  }, [edits.removed, edits.kept]);

  const renderField = (name: "description" | "category" | "workflows" | "tips", label: string) => {
    const saved = draft.map[name];
    const Control = Array.isArray(saved) ? "textarea" : "input";
    const value = edits[name] ?? [saved].flat().join("\n");
    const dropped = (Array.isArray(saved) ? linesOf(value) : [value]).find((line) => leftOut.has(line));
    return (
      <Field id={name} label={label} hint={dropped && t("line-left-out", { text: dropped })}>
        <Control id={name} {...inputProps(value, (text) => change({ [name]: text }))} />
      </Field>
    );
  };

  return (
    <Card title={t("review-title", { domain: mapName(draft.map) })}>
      <div ref={card}>
        <PublicNotice published={published} stillPublic={stillPublic} server={server} />
      </div>
      <p class="hint">
        {SOURCE_NOTES[draft.source]}
        {hasOwn && (draft.source === "crawl" || draft.source === "other") && ` ${t("review-replaces")}`}
      </p>
      {draft.source === "crawl" && !draft.map.app && <AppOffer site={domain} />}
      <StringList strings={strings} paths={Object.keys(draft.map.pages)} choices={edits} onChange={change} />
      <div ref={graph} />
      {renderField("description", t("description"))}
      {renderField("category", t("category"))}
      {renderField("workflows", t("map-workflows"))}
      {renderField("tips", t("map-tips"))}
      {canPublish && (
        <Field id="handle" label={t("hub-handle")}>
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
              <strong>{t("erase-on-publish")}</strong>
              <span class="hint">{t("erase-on-publish-hint")}</span>
            </span>
          </label>
        </div>
      )}
      <details>
        <summary>{t("map-as-file")}</summary>
        <pre>{JSON.stringify(map, null, 2)}</pre>
      </details>
      {canPublish && (
        <p class={privateCount > 0 ? "notice warn" : "notice"}>
          {t("publish-notice", { count: strings.length - leftOut.size })}
          {privateCount > 0 && ` ${t("publish-private-count", { count: privateCount })}`}
        </p>
      )}
      <Failure error={error ?? autosave.error} />
      <div class="buttons">
        {canPublish && (
          <Button
            label={t("publish")}
            variant={isInstalled ? undefined : "primary"}
            disabled={busy}
            onClick={() => save(() => worker.maps.publishDraft(id, { ...edits, erasesEarlier }))}
          />
        )}
        <Button
          label={t("keep-without-publishing")}
          variant={isInstalled ? "primary" : undefined}
          disabled={busy}
          onClick={() => save(() => worker.maps.keepDraft(id, edits))}
        />
        <Confirm label={t("discard")} onConfirm={() => act(() => worker.maps.discardDraft(id))} />
      </div>
    </Card>
  );
}

const SOURCE_NOTES: Record<Draft["source"], string> = {
  crawl: t("review-note"),
  other: t("review-note-uncompared"),
  own: t("review-note"),
  installed: t("review-note-installed"),
};

interface PublicNoticeProps {
  published: { value?: Awaited<ReturnType<typeof worker.maps.published>>; error?: string };
  /** How many strings that the review leaves out are in the newest published revision. */
  stillPublic: number;
  server: string;
}

/** Says what the hub shows of the owner's map of this site at present. */
function PublicNotice({ published: { value, error }, stillPublic, server }: PublicNoticeProps): JSX.Element {
  if (error) return <p class="notice warn">{t("published-unknown", { error })}</p>;
  if (value === undefined) return <p class="notice">{t("published-loading")}</p>;
  if (value === null) return <p class="notice">{t("published-none")}</p>;
  const { summary, revisions } = value;
  if (summary.hidden) return <p class="notice warn">{t("published-hidden")}</p>;
  return (
    <p class="notice warn">
      {rich("map-is-public", {
        link: (
          <a href={`${server}/sitemaps/${summary.domain}?id=${summary.id}`} target="_blank" rel="noreferrer">
            {t("revision-number", { revision: summary.revision })}
          </a>
        ),
        count: revisions - 1,
      })}
      {stillPublic > 0 && ` ${t("published-extra", { count: stillPublic })}`} {t("published-until")}
    </p>
  );
}
