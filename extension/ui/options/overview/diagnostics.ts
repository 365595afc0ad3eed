// A report for whoever looks into a fault. It takes numbers, flags and fixed words, and no text that anyone typed.

import { redactText } from "../../../shared/redact";
import { isLoopback } from "../../../shared/sites";
import type { Status } from "../../../shared/status";
import { worker } from "../../components/worker-client";

const MAX_SESSIONS = 20;

const kindOf = (url: string) => ({ isLoopback: isLoopback(url), isHttps: /^https:/i.test(url) });

/** Whatever a later setting holds, its text stays out. */
function outline(value: unknown): unknown {
  if (Array.isArray(value)) return { entries: value.length };
  return typeof value === "number" || typeof value === "boolean" ? value : { isSet: Boolean(value) };
}

export async function diagnose(status: Status): Promise<object> {
  const { settings, agents, link, key, paused, locked, controlBarred, grants, watchers, target } = status;
  const [{ provider, choices, isReady }, summaries] = await Promise.all([
    worker.providers.state(),
    worker.history.list(),
  ]);
  const { endpoint, model = "", hasKey = false } = choices[provider] ?? {};
  const sessions = summaries.slice(0, MAX_SESSIONS).map(async (summary) => {
    const { id, source, entry, status, startTime, endTime, stepCount, usage } = summary;
    const failed = (await worker.history.get(id))?.steps.filter(({ success }) => !success) ?? [];
    const errors = failed.map(({ tool, errorCode }) => ({ tool, errorCode }));
    return { source, entry, status, startTime, endTime, stepCount, usage, errors };
  });
  return {
    createdAt: new Date().toISOString(),
    version: chrome.runtime.getManifest().version,
    browser: navigator.userAgent,
    storageBytes: (await navigator.storage.estimate()).usage,
    settings: Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, outline(value)])),
    server: { ...kindOf(settings.serverUrl), link, key },
    sharing: {
      ...{ paused, locked, controlBarred, tab: target?.kind },
      grants: grants.map(({ scope, expiresAt }) => ({ scope, expiresAt })),
      watchers: watchers.map(({ scope, dialect }) => ({ scope, dialect })),
    },
    agents: {
      isBridged: agents.isBridged,
      isPaused: agents.pause !== null,
      live: agents.live.map(({ kind }) => kind),
    },
    // The model's name is the one exception, and a key may have been pasted in its place.
    autopilot: {
      provider,
      model: redactText(model),
      hasKey,
      isReady,
      endpoint: endpoint ? kindOf(endpoint) : "default",
    },
    sessions: await Promise.all(sessions),
  };
}
