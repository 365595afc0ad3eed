// Builds the diagnostics file for bug reports. It holds numbers, flags and fixed words, never typed text.

import { redactText } from "../../../shared/redact";
import { isLoopback } from "../../../shared/sites";
import type { Status } from "../../../shared/status";
import { worker } from "../../components/worker-client";

const MAX_SESSIONS = 20;

const describeUrl = (url: string) => ({ isLoopback: isLoopback(url), isHttps: /^https:/i.test(url) });

/** Describes a setting without its text. It goes by type, so a new setting cannot leak either. */
function summarizeSetting(value: unknown): unknown {
  if (Array.isArray(value)) return { entries: value.length };
  return typeof value === "number" || typeof value === "boolean" ? value : { isSet: Boolean(value) };
}

export async function collectDiagnostics(status: Status): Promise<object> {
  const { settings, agents, connection, deviceKey, paused, locked, grants, watchers, target } = status;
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
    settings: Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [name, summarizeSetting(value)]),
    ),
    server: { ...describeUrl(settings.serverUrl), link: connection, key: deviceKey },
    sharing: {
      ...{ paused, locked, controlBarred: status.controlBlocked, tab: target?.kind },
      grants: grants.map(({ scope, expiresAt }) => ({ scope, expiresAt })),
      watchers: watchers.map(({ scope, dialect }) => ({ scope, dialect })),
    },
    agents: {
      isBridged: agents.isLocalMcpConnected,
      isPaused: agents.pause !== null,
      live: agents.connected.map(({ kind }) => kind),
    },
    // The model's name is the one exception, and a key may have been pasted in its place.
    autopilot: {
      provider,
      model: redactText(model),
      hasKey,
      isReady,
      endpoint: endpoint ? describeUrl(endpoint) : "default",
    },
    sessions: await Promise.all(sessions),
  };
}
