// The Memory section: searching, editing, importing and exporting memories, and a site's graph.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Confirm, Failure, FileButton, Row, saveFile } from "../../../web/ui/components";
import { formatBytes, plural, relativeTime } from "../../../web/ui/format";
import { drawGraph } from "../../../web/ui/graph";
import { useAction, useLoaded } from "../../../web/ui/use-async";
import {
  MAX_MEMORIES,
  MAX_MEMORY_CHARS,
  MEMORY_TYPE_LABELS,
  type MemoryEntry,
  type MemoryType,
  siteUrl,
  titleOf,
} from "../../background/features/memory/entry";
import { fromFile, toFile } from "../../background/features/memory/file";
import { siteGraph } from "../../background/features/memory/graph";
import type { MemoryDraft } from "../../background/features/memory/memory";
import { search } from "../../background/features/memory/recall";
import type { Status } from "../../shared/status";
import { ChangedElsewhere, useEdits, useKeptState } from "../components/edits";
import { FormButtons, inputProps, Select, selectProps, submitHandler, Toggle } from "../components/form";
import { Card, Loading, Success } from "../components/layout";
import { worker } from "../components/worker-client";

const PAGE_ROWS = 25;
const TYPE_FILTERS = { "": "All types", ...MEMORY_TYPE_LABELS };
const NEW_MEMORY: MemoryDraft = { type: "semantic", text: "", domain: "" };

function MemoryEditor({ draft, onClose }: { draft: MemoryDraft; onClose(): void }): JSX.Element {
  const { act, busy, error } = useAction();
  const { draft: edited, edit, clear, isChangedElsewhere } = useEdits(`memory ${draft.id}`, draft);
  const textField = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const lastFocused = document.activeElement;
    textField.current?.focus();
    return () => (lastFocused instanceof HTMLElement ? lastFocused.focus() : undefined);
  }, []);
  const close = () => {
    clear();
    onClose();
  };
  const submit = submitHandler(() => act(() => worker.memory.save(edited).then(close)));
  return (
    <form class="stack" aria-label={draft.id ? "Edit the memory" : "New memory"} onSubmit={submit}>
      <label class="field">
        <span>What to remember</span>
        <textarea {...inputProps(edited.text, (text) => edit("text", text))} ref={textField} dir="auto" />
        <span class="hint">Agents find it by its words. Keep passwords in the vault, not here.</span>
      </label>
      {isChangedElsewhere("text") && !busy && <ChangedElsewhere value={draft.text} />}
      <div class="row inline">
        <label class="field">
          <span>Site</span>
          <input
            {...inputProps(edited.domain, (domain) => edit("domain", domain))}
            placeholder="Every site"
          />
        </label>
        <Select
          label="Type"
          options={MEMORY_TYPE_LABELS}
          value={edited.type}
          onChange={(type) => edit("type", type)}
        />
      </div>
      <Failure error={error} />
      <FormButtons label="Save" busy={busy} onCancel={close} />
    </form>
  );
}

function MemoryRow({ entry }: { entry: MemoryEntry }): JSX.Element {
  const { act, error } = useAction();
  const [mode, setMode] = useKeptState<"View" | "Edit" | undefined>(`memory row ${entry.id}`, undefined);
  const { id, type, text, domain, isOwn, runs, successes, use, updatedAt } = entry;
  const body = text.slice(titleOf(entry).length).trim();
  const detail = [
    MEMORY_TYPE_LABELS[type],
    domain || "Every site",
    isOwn && "Yours",
    runs > 0 && `Worked ${successes} of ${plural(runs, "time")}`,
    use && `Used ${plural(use.count, "time")}`,
    relativeTime(updatedAt),
  ];
  const below = (mode || error) && (
    <>
      {mode === "View" && <pre dir="auto">{body}</pre>}
      {mode === "Edit" && (
        <MemoryEditor draft={{ id, type, text, domain }} onClose={() => setMode(undefined)} />
      )}
      <Failure error={error} />
    </>
  );
  const toggleButton = (name: "View" | "Edit") => (
    <Button
      label={name}
      variant="quiet"
      aria-expanded={mode === name}
      onClick={() => setMode(mode === name ? undefined : name)}
    />
  );
  return (
    <Row title={titleOf(entry)} detail={detail} below={below}>
      {body && toggleButton("View")}
      {toggleButton("Edit")}
      <Confirm label="Delete" onConfirm={() => act(() => worker.memory.remove(id))} />
    </Row>
  );
}

type EntriesProps = { entries: MemoryEntry[]; revision: number };

function SiteGraph({ site, entries, revision }: EntriesProps & { site: string }): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const map = useLoaded(() => worker.maps.findFor(siteUrl(site)), [revision]).value?.map;
  const data = siteGraph(site, entries, map);
  useLayoutEffect(() => {
    const hint = `Choose a dot to read it.${map ? " Grey dots are pages of the site’s map." : ""}`;
    if (container.current) drawGraph(container.current, data, { label: `What is known of ${site}`, hint });
  }, [JSON.stringify(data)]);
  return (
    <Card title={`Graph of ${site}`}>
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
  const filterProps = (name: keyof typeof filter, label: string) => ({
    ...inputProps(activeFilter[name], (text) => setFilter({ ...activeFilter, [name]: text })),
    "aria-label": label,
  });
  return (
    <>
      <Card title="Memories">
        <input
          {...filterProps("query", "Search memories")}
          type="search"
          placeholder="Search, in any language"
        />
        <div class="row">
          <select {...filterProps("site", "Show site")}>
            <option value="">All sites</option>
            {sites.map((domain) => (
              <option key={domain}>{domain}</option>
            ))}
          </select>
          <select
            aria-label="Show type"
            {...selectProps(TYPE_FILTERS, type, (type) => setFilter({ ...activeFilter, type }))}
          />
        </div>
        <p class="hint" role="status">
          {matches.length === 0 ? "No memory matches." : `${matches.length} of ${entries.length}.`}
          {!site && sites.length > 0 && " Choose a site to see its graph."}
        </p>
        <ul class="rows" aria-label="Memories">
          {matches.slice(0, limit).map((entry) => (
            <MemoryRow key={entry.id} entry={entry} />
          ))}
        </ul>
        {matches.length > limit && <Button label="More" onClick={() => setLimit(limit + PAGE_ROWS)} />}
      </Card>
      {site && <SiteGraph key={site} site={site} entries={ofSite} revision={revision} />}
    </>
  );
}

export function MemorySection({ status: { revision } }: { status: Status }): JSX.Element {
  const { act, error } = useAction();
  const { value: state, error: loadError } = useLoaded(() => worker.memory.state(), [revision]);
  const [isAdding, setIsAdding] = useKeptState("adding a memory", false);
  const [notice, setNotice] = useState<string>();
  if (!state) return <Loading error={loadError} />;
  const { isOn, entries, bytes } = state;
  const run = (task: () => Promise<unknown>) => {
    setNotice(undefined);
    return act(task);
  };
  const importFile = async (file: File) => {
    const { memories: incoming, mapCount, shortenedCount } = await fromFile(file);
    const importedCount = await worker.memory.import(incoming);
    const sentences = [
      `Imported ${importedCount} of ${incoming.length}.`,
      importedCount < incoming.length && "The rest were here already.",
      shortenedCount > 0 && `${shortenedCount} had to be cut to ${MAX_MEMORY_CHARS} characters.`,
      mapCount > 0 && `The file also holds ${plural(mapCount, "site map")}: upload it under Site maps too.`,
    ];
    setNotice(sentences.filter(Boolean).join(" "));
  };
  return (
    <>
      <Card title="Remembering">
        <Toggle
          label="Learn from runs"
          hint="Keeps what was asked, how it ended, and the steps and selectors that worked. The autopilot sends matching memories to your model."
          isOn={isOn}
          onChange={(isEnabled) => run(() => worker.memory.enable(isEnabled))}
        />
        <p class="muted">
          {entries.length === 0
            ? "Nothing is remembered yet. Give the autopilot a task, or add a note for it."
            : `${entries.length} of ${MAX_MEMORIES} memories, ${formatBytes(bytes)}. Those that you write or edit stay until you delete them.`}
        </p>
        <div class="buttons">
          <Button label="Add a memory" aria-expanded={isAdding} onClick={() => setIsAdding(!isAdding)} />
          <FileButton label="Import" accept=".json" onFile={(file) => run(() => importFile(file))} />
          {entries.length > 0 && (
            <>
              <Button label="Export" onClick={() => saveFile(toFile(entries), "fsb-memory.json")} />
              <Confirm label="Delete all" onConfirm={() => run(() => worker.memory.clear())} />
            </>
          )}
        </div>
        <Failure error={error} />
        {notice && <Success>{notice}</Success>}
        {isAdding && <MemoryEditor draft={NEW_MEMORY} onClose={() => setIsAdding(false)} />}
      </Card>
      {entries.length > 0 && <MemorySearch entries={entries} revision={revision} />}
    </>
  );
}
