// The settings that sync, as items. Each line of a list is one, so that two browsers' additions merge.
import { defaultSettings, Settings } from "../../../shared/settings";
import type { Stored } from "../../platform/stored";
import type { Shelf } from "./replica";

/** Never an address or a key: a server could use those to send the browser's data elsewhere. */
const SYNCED = ["neverShare", "maskSelectors", "blockSelectors", "recordingDays"] as const;
const DEFAULTS = defaultSettings("");

export function settingsShelf(settings: Stored<Settings>): Shelf {
  const items = () =>
    new Map(
      SYNCED.flatMap((name): [string, unknown][] => {
        const value = settings.peek()[name];
        if (Array.isArray(value)) return value.map((line) => [`${name}:${line}`, true]);
        return value === DEFAULTS[name] ? [] : [[name, value]];
      }),
    );
  return {
    all: async () => items(),
    get: async (id) => items().get(id),
    async accept(id, value) {
      const name = SYNCED.find((name) => id === name || id.startsWith(`${name}:`));
      if (!name) return undefined;
      const [held, line] = [settings.peek()[name], id.slice(name.length + 1)];
      const lines =
        Array.isArray(held) && held.filter((one) => one !== line).concat(value === null ? [] : line);
      const next = Settings.safeParse({
        ...settings.peek(),
        [name]: lines || (value ?? DEFAULTS[name]),
      }).data;
      if (next) await settings.save(next);
      return items().get(id);
    },
  };
}
