// Presents the settings that sync as items. Each line of a list is one, so that two browsers' additions merge.
import { defaultSettings, Settings } from "../../../shared/settings";
import type { Stored } from "../../platform/stored";
import type { SyncStore } from "./merge";

/** The settings that sync. Never add an address or a key: a server could use it to send data elsewhere. */
const SYNCED_SETTINGS = ["neverShare", "maskSelectors", "blockSelectors", "recordingDays"] as const;
const DEFAULTS = defaultSettings("");

/** An item's id is a setting's name, or `name:line` for a list. A setting at its default has no item. */
export function settingsSyncStore(settings: Stored<Settings>): SyncStore {
  const items = () =>
    new Map(
      SYNCED_SETTINGS.flatMap((name): [string, unknown][] => {
        const value = settings.peek()[name];
        if (Array.isArray(value)) return value.map((line) => [`${name}:${line}`, true]);
        return value === DEFAULTS[name] ? [] : [[name, value]];
      }),
    );
  return {
    all: async () => items(),
    get: async (id) => items().get(id),
    async accept(id, value) {
      const name = SYNCED_SETTINGS.find((name) => id === name || id.startsWith(`${name}:`));
      if (!name) return undefined;
      const current = settings.peek()[name];
      const line = id.slice(name.length + 1);
      const changed = Array.isArray(current)
        ? current.filter((other) => other !== line).concat(value === null ? [] : line)
        : (value ?? DEFAULTS[name]);
      const next = Settings.safeParse({ ...settings.peek(), [name]: changed }).data;
      if (next) await settings.save(next);
      return items().get(id);
    },
  };
}
