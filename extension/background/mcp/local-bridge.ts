// Connects to an MCP server on this machine, `fsb mcp` or the stock one, and answers its messages.
import { computed, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import { sleep } from "../../../web/util/async";
import { attempt } from "../../../web/util/attempt";
import type { Caller } from "../../shared/caller";
import { ToolError } from "../../shared/errors";
import type { BackgroundCalls } from "../dispatch/background-calls";
import type { DispatchParts } from "../dispatch/dispatcher";
import { failureResult } from "../dispatch/failure";
import { pageTypeOf } from "../dispatch/site-policy";
import type { CallOptions, Result } from "../dispatch/tool";
import { scheduleRepeating } from "../platform/alarms";
import { callContentScript } from "../platform/content-rpc";
import { whileSet } from "../platform/scoped";
import type { Resources } from "./resources";
import { fromStock } from "./stock-messages";

const RECONNECT_MS = 1500;
/** Pinging also keeps the worker alive. */
const PING_MS = 20_000;
/** An agent is released if `fsb mcp` has not named it for this long, or the socket has been closed for this long. */
const LEASE_MS = 15_000;
/** The stock server gives up on most calls after 30 s without saying so. Nothing may start after that. */
const STOCK_TIMEOUT_MS = 28_000;
const TIMED_OUT = new ToolError("ACTION_RESPONSE_TIMEOUT", "The client's time for this call ran out.");

const id = z.string().check(z.maxLength(200));
const BridgeMessage = z.object({
  id,
  type: z.string(),
  payload: z._default(z.record(z.string(), z.unknown()), {}),
});
const Agent = z.object({ id, name: z._default(z.string(), "") });
const Registration = z.object({ clientInfo: z.object({ name: z.string() }) });
const UNNAMED = "MCP client";

interface LocalBridgeDependencies
  extends DispatchParts<"agents" | "dispatcher" | "settings" | "tabAccess" | "tools"> {
  backgroundCalls: BackgroundCalls;
  resources: Resources;
}

export class LocalBridge {
  readonly connected = signal(false);
  readonly #calls = new Map<string, AbortController>();
  /** When each agent was last known to be there. */
  readonly #lastSeenAt = new Map<string, number>();

  constructor(private readonly deps: LocalBridgeDependencies) {
    const { settings } = deps;
    const port = computed(() => settings.value.bridge && settings.value.bridgePort);
    // Waking the worker is enough: it connects when it starts.
    scheduleRepeating(
      "bridge",
      0.5,
      () => port.value !== false,
      () => undefined,
    );
    whileSet(port, async (port, enabled) => {
      while (!enabled.aborted) {
        // Chrome logs each refused socket as an error, and delays the next. A fetch fails quietly.
        const probe = fetch(`http://127.0.0.1:${port}/`, {
          method: "HEAD",
          signal: AbortSignal.timeout(RECONNECT_MS),
        });
        const isListening = await probe.then(
          () => true,
          (error: Error) => error.name === "TimeoutError",
        );
        if (isListening && !enabled.aborted)
          await this.#serve(new WebSocket(`ws://127.0.0.1:${port}`), enabled);
        await sleep(RECONNECT_MS);
      }
    });
    setInterval(() => this.#releaseExpiredAgents(), LEASE_MS / 5);
  }

  #releaseExpiredAgents(): void {
    const { agents } = this.deps;
    for (const { id, kind } of agents.list.peek()) {
      if (kind !== "local" && kind !== "stock") continue;
      if (!this.#lastSeenAt.has(id) || (kind === "stock" && this.connected.peek()))
        this.#lastSeenAt.set(id, Date.now());
      if (Date.now() - (this.#lastSeenAt.get(id) ?? 0) > LEASE_MS) agents.release(id);
    }
    for (const id of this.#lastSeenAt.keys()) if (!agents.get(id)) this.#lastSeenAt.delete(id);
  }

  /** Answers the socket's messages, and resolves when it has closed. */
  #serve(socket: WebSocket, enabled: AbortSignal): Promise<void> {
    const send = (frame: object) =>
      socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(frame));
    const closed = new AbortController();
    const pings = setInterval(() => send({ type: "mcp:ping", ts: Date.now() }), PING_MS);
    enabled.addEventListener("abort", () => socket.close(), { signal: closed.signal });
    socket.onopen = () => {
      this.connected.value = true;
      send({
        type: "mcp:extension-state",
        extensionId: chrome.runtime.id,
        extensionVersion: chrome.runtime.getManifest().version,
        connectedAt: Date.now(),
      });
      send({ type: "mcp:ping", ts: Date.now() });
    };
    socket.onmessage = async ({ data }) => {
      const frame = BridgeMessage.safeParse(attempt(() => JSON.parse(data))).data;
      if (!frame) return;
      const [{ id, type, payload }, stop] = [frame, new AbortController()];
      this.#calls.set(id, stop);
      const options: CallOptions = {
        signal: AbortSignal.any([stop.signal, closed.signal]),
        progress: (payload) => send({ id, type: "mcp:progress", payload }),
      };
      const reply = await this.#answer(type, payload, options).catch(failureResult);
      this.#calls.delete(id);
      send({ id, type: "mcp:result", payload: reply });
    };
    return new Promise((resolve) => {
      socket.onclose = () => {
        clearInterval(pings);
        this.connected.value = false;
        // Nobody could learn the outcome of what has not started yet.
        closed.abort(new ToolError("BRIDGE_LOST", "The MCP server went away."));
        resolve();
      };
    });
  }

  async #answer(type: string, payload: Result, options: CallOptions): Promise<Result> {
    const { agents, backgroundCalls, dispatcher, resources, tools } = this.deps;
    const agentId = id.safeParse(payload.agentId).data;
    switch (type) {
      case "mcp:call":
      case "mcp:resource": {
        const agent = Agent.parse(payload.agent);
        const caller: Caller = { id: agent.id, name: agent.name.slice(0, 60) || UNNAMED, kind: "local" };
        this.#lastSeenAt.set(caller.id, Date.now());
        if (type === "mcp:resource") return resources.read(caller, String(payload.uri));
        const resolvedPath = z.string().safeParse(payload.resolvedPath).data;
        const callOptions = { ...options, resolvedPath, attested: payload.attested === true };
        return backgroundCalls.call(caller, String(payload.tool), payload.args, callOptions);
      }
      case "mcp:cancel":
        this.#calls.get(String(payload.id))?.abort();
        return { success: true };
      case "agent:alive":
        for (const one of z.array(id).parse(payload.agentIds)) this.#lastSeenAt.set(one, Date.now());
        return { success: true };
      case "agent:release":
        agents.release(agentId ?? "");
        return { success: true };
      case "agent:register": {
        const name = Registration.safeParse(payload).data?.clientInfo.name.slice(0, 60) || UNNAMED;
        const agentId = `agent_${crypto.randomUUID()}`;
        agents.register({ id: agentId, name, kind: "stock" });
        return {
          success: true,
          agentId,
          agentIdShort: agentId.slice(0, 12),
          ownershipTokens: {},
          connectionId: crypto.randomUUID(),
        };
      }
      case "system:client-inventory":
        return { success: true };
      case "mcp:get-diagnostics":
        return this.#diagnose();
    }
    const request = fromStock(type, payload);
    const name = agents.get(agentId ?? "")?.name ?? UNNAMED;
    const caller: Caller = { id: agentId ?? "stock", name, kind: "stock" };
    if ("uri" in request) return resources.read(caller, request.uri);
    const limit = new AbortController();
    const timer = tools.get(request.tool)?.hasLongStockTimeout
      ? undefined
      : setTimeout(() => limit.abort(TIMED_OUT), STOCK_TIMEOUT_MS);
    const signal = AbortSignal.any([limit.signal, options.signal ?? limit.signal]);
    const attested = payload.managedScreenshotAttested === true;
    return dispatcher
      .call(caller, request.tool, request.args, { ...options, signal, attested, isResourceRead: !agentId })
      .finally(() => clearTimeout(timer));
  }

  /** Describes the tab in front, for `fsb mcp doctor`. */
  async #diagnose(): Promise<Result> {
    const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
    const { id = -1, url = "", title, windowId } = front ?? {};
    const restricted = !this.deps.tabAccess
      .policyFor({ id: "", name: "", kind: "local" })
      .isReadable({ id, url, incognito: false, discarded: false });
    const ping = () => callContentScript({ tabId: id, frameId: 0, timeoutMs: 1000 }, "hasChanged");
    const ready = !restricted && (await Promise.allSettled([ping()]))[0].status === "fulfilled";
    return {
      success: true,
      activeTab: { id, url, title, windowId, restricted, pageType: pageTypeOf(url) },
      contentScript: { ready, lastHeartbeatAgeMs: null },
    };
  }
}
