// What the owner has chosen: the settings, Stop sharing, End control and the tab lock. All outlive the worker.
import * as z from "zod/mini";
import { DEFAULT_SERVER_URL, defaultSettings, Settings } from "../../shared/settings";
import { loadStored, type Stored, withDefault } from "../platform/stored";

export interface Preferences {
  settings: Stored<Settings>;
  paused: Stored<boolean>;
  /** Set by End control, so that the controller cannot simply take it again. */
  controlBlocked: Stored<boolean>;
  /** Outlives the browser, while tab ids do not: after a restart a lock shares nothing. */
  locked: Stored<boolean>;
  lockedTab: Stored<number | null>;
}

/** The defaults, with the server that packed this extension. A build straight from source has no config.json. */
async function bundledDefaults(): Promise<Settings> {
  const config: unknown = await fetch(chrome.runtime.getURL("config.json"))
    .then((reply) => reply.json())
    .catch(() => undefined);
  const bundled = z.partial(z.pick(Settings, { serverUrl: true, bridgePort: true })).safeParse(config).data;
  return { ...defaultSettings(DEFAULT_SERVER_URL), ...bundled };
}

export async function loadPreferences(): Promise<Preferences> {
  const defaults = await bundledDefaults();
  const [settings, paused, controlBlocked, locked, lockedTab] = await Promise.all([
    // Field by field, so that a new or damaged setting does not empty the never-share list.
    loadStored("local", "settings", (saved) => {
      const sound = Object.entries(saved ?? {}).filter(
        ([name, value]) => Settings.safeParse({ ...defaults, [name]: value }).success,
      );
      return Settings.parse({ ...defaults, ...Object.fromEntries(sound) });
    }),
    loadStored("local", "paused", withDefault(z.boolean(), false)),
    loadStored("local", "controlBarred", withDefault(z.boolean(), false)),
    loadStored("local", "locked", withDefault(z.boolean(), false)),
    loadStored("session", "lockedTab", withDefault(z.nullable(z.number()), null)),
  ]);
  return { settings, paused, controlBlocked, locked, lockedTab };
}
