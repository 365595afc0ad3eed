// The real dispatcher and its parts, over an in-memory stand-in for the `chrome.*` calls that they make.
// It has tabs but no pages, so it suits rules only. What happens in a page is tested in tests/e2e.
import { signal } from "@preact/signals-core";
import { onTestFinished, vi } from "vitest";
import { Agents } from "../../../extension/background/dispatch/agents";
import { Approvals } from "../../../extension/background/dispatch/approvals";
import { DebuggerSessions } from "../../../extension/background/dispatch/debugger-sessions";
import { Dispatcher } from "../../../extension/background/dispatch/dispatcher";
import { Downloads } from "../../../extension/background/dispatch/downloads";
import { StepLog } from "../../../extension/background/dispatch/step-log";
import { TabAccess } from "../../../extension/background/dispatch/tab-access";
import { defineTool } from "../../../extension/background/dispatch/tool";
import { WriteQueue } from "../../../extension/background/dispatch/write-queue";
import { defaultSettings } from "../../../extension/shared/settings";

export const LOCAL = { id: "local", name: "Local", kind: "local" };
export const REMOTE = { id: "remote", name: "Remote", kind: "remote" };

/** Lets every promise that can settle do so, and moves the fake clock on by `ms`. */
export const settle = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

/** Installs the stand-in and a fake clock for one test. Returns its tabs, by id, for the test to change. */
export function stubChrome() {
  const tabs = new Map();
  const event = { addListener() {}, removeListener() {} };
  const succeed = async () => ({});
  const area = (values = {}) => ({
    get: async () => values,
    set: async (more) => Object.assign(values, more),
  });
  const getTab = async (id) =>
    tabs.has(id) ? { id, ...tabs.get(id) } : Promise.reject(new Error("No tab with id"));
  vi.useFakeTimers();
  vi.stubGlobal("chrome", {
    storage: { local: area(), session: area() },
    tabs: { get: getTab, onRemoved: event },
    webNavigation: {
      getFrame: ({ tabId }) => getTab(tabId),
      onCreatedNavigationTarget: event,
      onBeforeNavigate: event,
      onCommitted: event,
      onDOMContentLoaded: event,
      onErrorOccurred: event,
    },
    downloads: { onCreated: event, onChanged: event },
    debugger: { attach: succeed, detach: succeed, sendCommand: succeed, onEvent: event, onDetach: event },
    runtime: { getPlatformInfo: succeed, getContexts: async () => [], onMessage: event },
    windows: { create: vi.fn(succeed) },
  });
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  return tabs;
}

export async function createDispatch() {
  const tabs = stubChrome();
  const settings = signal(defaultSettings("http://127.0.0.1:3847"));
  const preferences = {
    settings,
    paused: signal(false),
    controlBlocked: signal(false),
    locked: signal(false),
  };
  const rules = signal({
    neverShare: ["bank.test"],
    serverOrigins: [],
    extensionOrigin: "chrome-extension://a",
  });
  const agents = await Agents.load(settings);
  const sessions = new DebuggerSessions(agents);
  const grantSites = new Map<string, string[]>();
  const parts = {
    agents,
    approvals: new Approvals(),
    downloads: await Downloads.load(agents),
    queue: new WriteQueue(),
    settings,
    stepLog: new StepLog(),
    tabAccess: new TabAccess(preferences, rules, agents, sessions, grantSites),
    tools: new Map(),
  };
  const dispatcher = new Dispatcher(parts);
  return {
    ...parts,
    dispatcher,
    grantSites,
    preferences,
    rules,
    sessions,
    tabs,
    /** Gives `caller` a tab at `url`, and returns its id. */
    openTab(caller, url = "https://shop.test/") {
      const id = tabs.size + 1;
      tabs.set(id, { url, documentId: `document ${id}` });
      agents.register(caller);
      agents.claim(caller.id, id);
      return id;
    },
    /** Registers a tool, by default a write without a tab, and calls it. */
    run(caller, definition, args = {}, options = {}) {
      const name = `tool_${parts.tools.size}`;
      parts.tools.set(name, defineTool({ name, group: "read", effect: "write", input: {}, ...definition }));
      return dispatcher.call(caller, name, args, options);
    },
  };
}
