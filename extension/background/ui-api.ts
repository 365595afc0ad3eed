// Lists every method that the extension's pages may call. A page calls one as `worker.service.method()`.
import * as z from "zod/mini";
import { Scope } from "../../web/relay/protocol/messages";
import { Settings, withEdits } from "../shared/settings";
import type { Agents } from "./dispatch/agents";
import type { Approvals } from "./dispatch/approvals";
import type { AuditLog } from "./dispatch/audit";
import type { ToolRegistry } from "./dispatch/tool";
import type { Autopilot } from "./features/autopilot/autopilot";
import { offeredTools } from "./features/autopilot/prompt";
import type { ProviderDraft } from "./features/autopilot/provider-settings";
import type { Providers } from "./features/autopilot/providers";
import type { Capabilities } from "./features/capabilities/capabilities";
import type { History } from "./features/history/history";
import type { Memory } from "./features/memory/memory";
import type { Recorder } from "./features/recording/recorder";
import type { Edits } from "./features/site-maps/draft";
import type { Installations } from "./features/site-maps/installations";
import type { SiteMaps } from "./features/site-maps/site-maps";
import type { WorkflowOffers } from "./features/site-maps/workflow-offers";
import type { Sync } from "./features/sync/sync";
import type { Telemetry } from "./features/telemetry/telemetry";
import type { Vault } from "./features/vault/vault";
import type { OAuthConsent } from "./mcp/oauth-consent";
import type { RemoteAgents } from "./mcp/remote-agents";
import type { Webhook } from "./notifications/webhook";
import type { Account } from "./sharing/account";
import type { Connection } from "./sharing/connection";
import type { Preferences } from "./sharing/preferences";
import type { Supervisor } from "./supervision/supervisor";
import type { Tasks } from "./supervision/tasks";
import { expose, validated } from "./ui-rpc";

interface UiApiParts {
  access: RemoteAgents;
  account: Account;
  agents: Agents;
  approvals: Approvals;
  audit: AuditLog;
  autopilot: Autopilot;
  capabilities: Capabilities;
  connection: Connection;
  consent: OAuthConsent;
  history: History;
  installations: Installations;
  maps: SiteMaps;
  memory: Memory;
  preferences: Preferences;
  providers: Providers;
  recorder: Recorder;
  supervisor: Supervisor;
  sync: Sync;
  tasks: Tasks;
  telemetry: Telemetry;
  tools: ToolRegistry;
  vault: Vault;
  webhook: Webhook;
  workflows: WorkflowOffers;
}

export type UiApi = ReturnType<typeof createUiApi>;

export function createUiApi(parts: UiApiParts) {
  const { account, agents, autopilot, capabilities } = parts;
  return {
    access: expose(parts.access, ["create", "setSites", "sites"]),
    account: {
      ...expose(account, ["cancelPairing", "rename", "revokeAll", "rotateKey", "setReadsData"]),
      ...expose(account, ["confirm", "hasOtherAccount", "switchAccount"]),
      createLink: (ttlSeconds: number, name?: string, isPlain?: boolean) =>
        account.createLink({ ttlSeconds, name }, isPlain === true),
      revoke: validated(z.string(), (grantId) => account.revoke(grantId)),
    },
    agents: { release: validated(z.string(), (id) => agents.release(id)) },
    approvals: expose(parts.approvals, ["answer", "list"]),
    audit: expose(parts.audit, ["list"]),
    autopilot: {
      ...expose(autopilot, ["stop"]),
      start: (task: string, entry: "popup" | "panel") => autopilot.start(task, entry),
    },
    capabilities: {
      ...expose(capabilities, ["add", "inspect", "install", "keepLearned", "list", "pack", "state"]),
      ...expose(capabilities, ["fetchPack", "publish", "remove", "searchHub", "withdraw"]),
      ...expose(capabilities.catalogue, ["setApiToken"]),
      ...expose(capabilities.discovery, ["answerOffer", "lookAgain"]),
      ...expose(capabilities.learner, ["learn", "stopLearning"]),
      ...expose(capabilities.trust, ["distrustKey", "setConsent", "trustKey"]),
    },
    consent: expose(parts.consent, ["allow", "cancel", "deny", "start", "state"]),
    history: expose(parts.history, [
      "all",
      "clear",
      "get",
      "list",
      "logs",
      "manifest",
      "remove",
      "replay",
      "stopReplay",
      "textTargetArguments",
      "usage",
    ]),
    installations: expose(parts.installations, ["list"]),
    maps: {
      ...expose(parts.maps, [
        "author",
        "cancel",
        "check",
        "crawl",
        "discardDraft",
        "draft",
        "edit",
        "editDraft",
        "eraseRevisions",
        "findFor",
        "install",
        "keep",
        "keepDraft",
        "publish",
        "published",
        "read",
        "remove",
        "report",
        "review",
        "search",
        "state",
        "withdraw",
      ]),
      // A stale copy could publish again what another browser has erased.
      publishDraft: (id: string, edits: Edits) =>
        parts.sync.now().then(() => parts.maps.publishDraft(id, edits)),
    },
    memory: expose(parts.memory, ["clear", "enable", "import", "remove", "save", "state"]),
    providers: {
      ...expose(parts.providers, ["listPrice", "models", "save", "state"]),
      test: (form: ProviderDraft) =>
        parts.providers.test(form, offeredTools(parts.tools, parts.preferences.settings.value.fewerTools)),
    },
    recorder: expose(parts.recorder, ["download", "list", "record", "remove", "stop"]),
    settings: settingsService(parts),
    sharing: sharingService(parts),
    supervisor: expose(parts.supervisor, ["setPaused"]),
    sync: expose(parts.sync, [
      "createRecoveryCode",
      "deleteTenant",
      "dismissRemoval",
      "enable",
      "export",
      "invite",
      "join",
      "now",
      "recover",
      "removeBrowser",
      "countConflicts",
      "countHeld",
      "removedAt",
      "resolveConflict",
      "resolveHeld",
      "state",
      "tenant",
    ]),
    tasks: expose(parts.tasks, ["board", "newChat", "send"]),
    telemetry: expose(parts.telemetry, ["enable", "erase", "state"]),
    vault: expose(parts.vault, [
      "changePassphrase",
      "erase",
      "lock",
      "remove",
      "reveal",
      "save",
      "setIdleMinutes",
      "setUp",
      "state",
      "unlock",
      "update",
    ]),
    webhook: {
      ...expose(parts.webhook, ["remove", "state", "test"]),
      save: validated(z.string(), (address) => parts.webhook.save(address)),
    },
    workflows: expose(parts.workflows, ["offer", "siteFor"]),
  };
}

function settingsService({ account, preferences: { settings }, recorder }: UiApiParts) {
  return {
    /** Saves and applies edits. `base` is what they were made to: what has changed since then stays. */
    save: async (edited: Partial<Settings>, base: Partial<Settings> = {}) => {
      const previous = settings.value;
      const next = withEdits(previous, edited, base);
      const hasChanged = (name: keyof Settings) => next[name] !== previous[name];
      await settings.save(next);
      if (hasChanged("serverUrl")) await account.load();
      if (hasChanged("recordingDays")) await recorder.applyRetention();
      // If the server cannot be reached, the reconnect alarm tries again.
      if (hasChanged("browserName")) account.syncName();
    },
    addNeverShareSite: validated(z.string(), (site) =>
      settings.save(Settings.parse({ ...settings.value, neverShare: [...settings.value.neverShare, site] })),
    ),
  };
}

function sharingService({ account, connection, preferences }: UiApiParts) {
  const { controlBlocked, locked, lockedTab, paused } = preferences;
  const resume = async () => void (await Promise.all([paused.save(false), connection.reclaim()]));
  return {
    /** Creates a pairing code and resumes sharing, unless the owner stopped it while the server was answering. */
    pair: validated(Scope, async (scope) => {
      const wasPaused = paused.value;
      await account.pair(scope);
      if (wasPaused || !paused.value) await resume();
    }),
    stop: () => paused.save(true),
    resume,
    lock: validated(z.number(), async (tabId) => {
      await Promise.all([lockedTab.save(tabId), locked.save(true)]);
    }),
    unlock: () => locked.save(false),
    setControlBlocked: validated(z.boolean(), (isBlocked) => controlBlocked.save(isBlocked)),
  };
}
