// Presents the settings that sync as items. Each line of a list is one, so that two browsers' additions merge.
//
// A line that sync removes is held: it stays in the settings until the owner decides, and is hidden from sync,
// which would otherwise send it back.
import { computed, effect } from "@preact/signals-core";
import * as z from "zod/mini";
import { defaultSettings, Settings } from "../../../shared/settings";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import type { HeldChange } from "./held-changes";
import type { SyncSource } from "./sync";

const PRIVACY_LISTS = ["neverShare", "maskSelectors", "blockSelectors"] as const;
/** The settings that sync. Never add an address or a key: a server could use it to send data elsewhere. */
const SYNCED_SETTINGS = [...PRIVACY_LISTS, "recordingDays"] as const;
const DEFAULTS = defaultSettings("");

const lineId = (list: string, line: string): string => `${list}:${line}`;

const linesOf = (settings: Settings): HeldChange[] =>
  PRIVACY_LISTS.flatMap((place) =>
    settings[place].map((text): HeldChange => ({ kind: "settings", id: lineId(place, text), place, text })),
  );

/** An item's id is a setting's name, or `name:line` for a list. A setting at its default has no item. */
export async function loadSettingsSource(settings: Stored<Settings>): Promise<SyncSource> {
  const heldIds = await loadStored("local", "heldRemovals", withDefault(z.array(z.string()), []));
  const held = computed(() => new Set(heldIds.value));
  const listed = computed(() => new Set(linesOf(settings.value).map(({ id }) => id)));
  const release = (isReleased: (id: string) => boolean) =>
    heldIds.peek().some(isReleased)
      ? heldIds.save(heldIds.peek().filter((id) => !isReleased(id)))
      : undefined;
  // A line that has left the settings is held no longer, so that it syncs if the owner adds it again.
  effect(() => {
    const ids = listed.value;
    release((id) => !ids.has(id))?.catch(console.warn);
  });

  function items(): Map<string, unknown> {
    const lines = [...listed.peek()].filter((id) => !held.peek().has(id));
    const all = new Map<string, unknown>(lines.map((id) => [id, true]));
    const { recordingDays } = settings.peek();
    return recordingDays === DEFAULTS.recordingDays ? all : all.set("recordingDays", recordingDays);
  }

  async function apply(id: string, value: unknown): Promise<void> {
    if (listed.peek().has(id))
      return value === null ? heldIds.save([...new Set(held.peek()).add(id)]) : release((one) => one === id);
    const name = SYNCED_SETTINGS.find((name) => id === name || id.startsWith(`${name}:`));
    if (!name) return;
    const current = settings.peek()[name];
    const changed = Array.isArray(current)
      ? current.concat(value === null ? [] : id.slice(name.length + 1))
      : (value ?? DEFAULTS[name]);
    const next = Settings.safeParse({ ...settings.peek(), [name]: changed }).data;
    if (next) await settings.save(next);
  }

  return {
    changes: computed(() => [settings.value, heldIds.value]),
    store: {
      all: async () => items(),
      get: async (id) => items().get(id),
      accept: (id, value) => apply(id, value).then(() => items().get(id)),
    },
    held: {
      list: async () => linesOf(settings.peek()).filter(({ id }) => held.peek().has(id)),
      protects: (id, local) => local !== null && listed.peek().has(id),
      async resolve(changes, isAccepted) {
        const ids = new Set(changes.map(({ id }) => id).filter((id) => held.peek().has(id)));
        if (!isAccepted) return release((id) => ids.has(id));
        const next = { ...settings.peek() };
        for (const list of PRIVACY_LISTS)
          next[list] = next[list].filter((line) => !ids.has(lineId(list, line)));
        await settings.save(next);
      },
    },
  };
}
