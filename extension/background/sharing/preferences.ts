// Stores the owner's preferences: the settings, Stop sharing, End control and the tab lock.
import * as z from "zod/mini";
import { DEFAULT_SERVER_URL, defaultSettings, Settings } from "../../shared/settings";
import { loadStored, type Stored, withDefault } from "../platform/stored";

export interface Preferences {
  settings: Stored<Settings>;
  /** Set by Stop sharing. */
  paused: Stored<boolean>;
  /** Set by End control. It stays set, so that the controller cannot simply take control again. */
  controlBlocked: Stored<boolean>;
  /** Whether only `lockedTab` is shared. Tab ids do not survive a restart, so after one nothing is shared. */
  locked: Stored<boolean>;
  lockedTab: Stored<number | null>;
}

/** The default settings, overridden by config.json, which the server writes. A build from source has none. */
async function bundledDefaults(): Promise<Settings> {
  const config: unknown = await fetch(chrome.runtime.getURL("config.json"))
    .then((response) => response.json())
    .catch(() => undefined);
  const bundled = z.partial(z.pick(Settings, { serverUrl: true, bridgePort: true })).safeParse(config).data;
  return { ...defaultSettings(DEFAULT_SERVER_URL), ...bundled };
}

export async function loadPreferences(): Promise<Preferences> {
  const defaults = await bundledDefaults();
  const [settings, paused, controlBlocked, locked, lockedTab] = await Promise.all([
    // Parsed field by field, so that a new or damaged setting does not empty the never-share list.
    loadStored("local", "settings", (saved) => {
      const validFields = Object.entries(saved ?? {}).filter(
        ([name, value]) => Settings.safeParse({ ...defaults, [name]: value }).success,
      );
      return Settings.parse({ ...defaults, ...Object.fromEntries(validFields) });
    }),
    loadStored("local", "paused", withDefault(z.boolean(), false)),
    loadStored("local", "controlBarred", withDefault(z.boolean(), false)),
    loadStored("local", "locked", withDefault(z.boolean(), false)),
    loadStored("session", "lockedTab", withDefault(z.nullable(z.number()), null)),
  ]);
  return { settings, paused, controlBlocked, locked, lockedTab };
}
