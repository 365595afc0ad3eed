// The Memory section: searching, editing, importing and exporting memories, and a site's graph.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Confirm, Failure, FileButton, Row, saveFile } from "../../../web/ui/components";
import { formatBytes, relativeTime } from "../../../web/ui/format";
import { drawGraph } from "../../../web/ui/graph";
import { useAction, useLoaded } from "../../../web/ui/use-async";
import {
  MAX_MEMORIES,
  MAX_MEMORY_CHARS,
  type MemoryEntry,
  type MemoryType,
  siteUrl,
  titleOf,
} from "../../background/features/memory/entry";
import { fromFile, toFile } from "../../background/features/memory/file";
import { siteGraph } from "../../background/features/memory/graph";
import type { MemoryDraft } from "../../background/features/memory/memory";
import { groupNotes, isConfirmedNote, isNote, MAX_NOTES_CHARS } from "../../background/features/memory/notes";
import { search } from "../../background/features/memory/recall";
import { t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { ChangedElsewhere, useEdits, useKeptState } from "../components/edits";
import { FormButtons, inputProps, Select, selectProps, submitHandler, Toggle } from "../components/form";
import { Card, Loading, Success } from "../components/layout";
import { TYPE_LABELS } from "../components/memory-types";
import { worker } from "../components/worker-client";

const PAGE_ROWS = 25;
const TYPE_FILTERS = { "": t("all-types"), ...TYPE_LABELS };
const NEW_MEMORY: MemoryDraft = { type: "semantic", text: "", domain: "", isNote: true };

/** The memories with unsaved edits, as they were stored, by id. Sync or another tab may delete one meanwhile. */
const useEditedMemories = () => useKeptState<Record<string, MemoryDraft>>("edited memories", {});

const useMemoryRowMode = (id?: string) =>
  useKeptState<"view" | "edit" | undefined>(`memory row ${id}`, undefined);

function MemoryEditor({ draft, onClose }: { draft: MemoryDraft; onClose?(): void }): JSX.Element {
  const [, setRowMode] = useMemoryRowMode(draft.id);
  const { act, busy, error } = useAction();
  const { draft: edited, edit, clear, isEdited, isChangedElsewhere } = useEdits(`memory ${draft.id}`, draft);
  const [, setEditedMemories] = useEditedMemories();
  const track = (isUnsaved: boolean) => {
    const { id } = draft;
    if (id) setEditedMemories(({ [id]: _, ...others }) => (isUnsaved ? { ...others, [id]: draft } : others));
  };
  useLayoutEffect(() => track(isEdited), [isEdited, JSON.stringify(draft)]);
  const textField = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const lastFocused = document.activeElement;
    textField.current?.focus();
    return () => (lastFocused instanceof HTMLElement ? lastFocused.focus() : undefined);
  }, []);
  const close = () => {
    clear();
    track(false);
    setRowMode(undefined);
    onClose?.();
  };
  const submit = submitHandler(() => act(() => worker.memory.save(edited).then(close)));
  return (
    <form class="stack" aria-label={draft.id ? t("edit-memory") : t("new-memory")} onSubmit={submit}>
      <label class="field">
        <span>{t("what-to-remember")}</span>
        <textarea {...inputProps(edited.text, (text) => edit("text", text))} ref={textField} dir="auto" />
        <span class="hint">{t("memory-text-hint")}</span>
      </label>
      {isChangedElsewhere("text") && !busy && <ChangedElsewhere value={draft.text} />}
      <div class="row inline">
        <label class="field">
          <span>{t("site")}</span>
          <input
            {...inputProps(edited.domain, (domain) => edit("domain", domain))}
            placeholder={t("every-site")}
          />
        </label>
        <Select
          label={t("type")}
          options={TYPE_LABELS}
          value={edited.type}
          onChange={(type) => edit("type", type)}
        />
      </div>
      <Toggle
        label={t("memory-is-note")}
        hint={t("memory-is-note-hint", { max: MAX_NOTES_CHARS })}
        isOn={edited.isNote === true}
        onChange={async (isOn) => edit("isNote", isOn)}
      />
      <Failure error={error} />
      <FormButtons label={t("save")} busy={busy} onCancel={close} />
    </form>
  );
}

function MemoryRow({ entry, isOverflow }: { entry: MemoryEntry; isOverflow: boolean }): JSX.Element {
  const { act, error } = useAction();
  const [mode, setMode] = useMemoryRowMode(entry.id);
  const { id, type, text, domain, isOwn, runs, successes, use, updatedAt } = entry;
  const body = text.slice(titleOf(entry).length).trim();
  const detail = [
    TYPE_LABELS[type],
    domain || t("every-site"),
    isOwn && t("own-memory"),
    isNote(entry) && entry.isUnconfirmed && t("memory-note-unconfirmed"),
    isConfirmedNote(entry) &&
      (isOverflow ? t("memory-note-overflow", { max: MAX_NOTES_CHARS }) : t("memory-note")),
    runs > 0 && t("memory-worked", { successes, count: runs }),
    use && t("memory-used", { count: use.count }),
    relativeTime(updatedAt),
  ];
  const below = (mode || error) && (
    <>
      {mode === "view" && <pre dir="auto">{body}</pre>}
      {mode === "edit" && <MemoryEditor draft={{ id, type, text, domain, isNote: isNote(entry) }} />}
      <Failure error={error} />
    </>
  );
  const toggleButton = (name: "view" | "edit") => (
    <Button
      label={name === "view" ? t("view") : t("edit")}
      variant="quiet"
      aria-expanded={mode === name}
      onClick={() => setMode(mode === name ? undefined : name)}
    />
  );
  return (
    <Row title={titleOf(entry)} detail={detail} below={below}>
      {body && toggleButton("view")}
      {toggleButton("edit")}
      <Confirm label={t("delete")} onConfirm={() => act(() => worker.memory.remove(id))} />
    </Row>
  );
}

type EntriesProps = { entries: MemoryEntry[]; revision: number };

function SiteGraph({ site, entries, revision }: EntriesProps & { site: string }): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const map = useLoaded(() => worker.maps.findFor(siteUrl(site)), [revision]).value?.map;
  const data = siteGraph(site, entries, map);
  useLayoutEffect(() => {
    const hint = map ? t("memory-graph-hint-with-map") : t("memory-graph-hint");
    if (container.current) drawGraph(container.current, data, { label: t("memory-graph", { site }), hint });
  }, [JSON.stringify(data)]);
  return (
    <Card title={t("memory-graph-title", { site })}>
      <div ref={container} />
    </Card>
  );
}

function MemorySearch({ entries, revision }: EntriesProps): JSX.Element {
  const [filter, setFilter] = useState({ query: "", site: "", type: "" as MemoryType | "" });
  const [limit, setLimit] = useState(PAGE_ROWS);
  const sites = [...new Set(entries.flatMap(({ domain }) => domain || []))].sort();
  // The chosen site's last memory may have been deleted.
  const activeFilter = { ...filter, site: sites.includes(filter.site) ? filter.site : "" };
  const { query, site, type } = activeFilter;
  const ofSite = entries.filter(({ domain }) => !site || domain === site);
  const ofType = ofSite.filter((entry) => !type || entry.type === type);
  const matches = query.trim() ? search(ofType, query, Date.now()) : ofType;
  const overflow = groupNotes(entries).flatMap((group) => group.overflow);
  const filterProps = (name: keyof typeof filter, label: string) => ({
    ...inputProps(activeFilter[name], (text) => setFilter({ ...activeFilter, [name]: text })),
    "aria-label": label,
  });
  return (
    <>
      <Card title={t("memories")}>
        <input
          {...filterProps("query", t("search-memories"))}
          type="search"
          placeholder={t("memories-placeholder")}
        />
        <div class="row">
          <select {...filterProps("site", t("show-site"))}>
            <option value="">{t("all-sites")}</option>
            {sites.map((domain) => (
              <option key={domain}>{domain}</option>
            ))}
          </select>
          <select
            aria-label={t("show-type")}
            {...selectProps(TYPE_FILTERS, type, (type) => setFilter({ ...activeFilter, type }))}
          />
        </div>
        <p class="hint" role="status">
          {matches.length === 0
            ? t("no-memory-matches")
            : t("memories-shown", { shown: matches.length, total: entries.length })}
          {!site && sites.length > 0 && ` ${t("memory-choose-site")}`}
        </p>
        <ul class="rows" aria-label={t("memories")}>
          {matches.slice(0, limit).map((entry) => (
            <MemoryRow key={entry.id} entry={entry} isOverflow={overflow.includes(entry)} />
          ))}
        </ul>
        {matches.length > limit && <Button label={t("more")} onClick={() => setLimit(limit + PAGE_ROWS)} />}
      </Card>
      {site && <SiteGraph key={site} site={site} entries={ofSite} revision={revision} />}
    </>
  );
}

export function MemorySection({ status: { revision } }: { status: Status }): JSX.Element {
  const { act, error } = useAction();
  const { value: state, error: loadError } = useLoaded(() => worker.memory.state(), [revision]);
  const [isAdding, setIsAdding] = useKeptState("adding a memory", false);
  const [editedMemories] = useEditedMemories();
  const [notice, setNotice] = useState<string>();
  if (!state) return <Loading error={loadError} />;
  const { isOn, entries, bytes } = state;
  const deletedDrafts = Object.values(editedMemories).filter(
    ({ id }) => !entries.some((entry) => entry.id === id),
  );
  const run = (task: () => Promise<unknown>) => {
    setNotice(undefined);
    return act(task);
  };
  const importFile = async (file: File) => {
    const { memories: incoming, mapCount, shortenedCount } = await fromFile(file);
    const importedCount = await worker.memory.import(incoming);
    const sentences = [
      t("memories-imported", { imported: importedCount, total: incoming.length }),
      importedCount > 0 && incoming.some(isNote) && t("memories-imported-notes"),
      importedCount < incoming.length && t("memories-already-here"),
      shortenedCount > 0 && t("memories-shortened", { count: shortenedCount, max: MAX_MEMORY_CHARS }),
      mapCount > 0 && t("memory-file-has-maps", { count: mapCount }),
    ];
    setNotice(sentences.filter(Boolean).join(" "));
  };
  return (
    <>
      <Card title={t("remembering")}>
        <Toggle
          label={t("learn-from-runs")}
          hint={t("learn-from-runs-hint")}
          isOn={isOn}
          onChange={(isEnabled) => run(() => worker.memory.enable(isEnabled))}
        />
        <p class="muted">
          {entries.length === 0
            ? t("memories-empty")
            : t("memories-total", { count: entries.length, max: MAX_MEMORIES, size: formatBytes(bytes) })}
        </p>
        <div class="buttons">
          <Button label={t("add-a-memory")} aria-expanded={isAdding} onClick={() => setIsAdding(!isAdding)} />
          <FileButton label={t("import")} accept=".json" onFile={(file) => run(() => importFile(file))} />
          {entries.length > 0 && (
            <>
              <Button label={t("export")} onClick={() => saveFile(toFile(entries), "fsb-memory.json")} />
              <Confirm label={t("delete-all")} onConfirm={() => run(() => worker.memory.clear())} />
            </>
          )}
        </div>
        <Failure error={error} />
        {notice && <Success>{notice}</Success>}
        {isAdding && <MemoryEditor draft={NEW_MEMORY} onClose={() => setIsAdding(false)} />}
      </Card>
      {deletedDrafts.map((draft) => (
        <Card key={draft.id} title={t("edit-memory")}>
          <p class="notice warn">{t("memory-deleted-meanwhile")}</p>
          <MemoryEditor draft={draft} />
        </Card>
      ))}
      {entries.length > 0 && <MemorySearch entries={entries} revision={revision} />}
    </>
  );
}
