// Creates access for remote agents, and passes their calls from the relay to the dispatcher.

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import type { ShareLink } from "../../../web/api/client";
import type { AgentCall } from "../../../web/relay/source/agent-calls";
import { ToolError } from "../../shared/errors";
import { Settings } from "../../shared/settings";
import type { DispatchParts } from "../dispatch/dispatcher";
import { failureResult } from "../dispatch/failure";
import { Collection } from "../platform/collection";
import type { Account } from "../sharing/account";
import type { Connection } from "../sharing/connection";
import type { Resources } from "./resources";

/** An agent thinks between calls, so its access counts as in use for this long after one. */
const IN_USE_MS = 60_000;

const CreateAccessRequest = z.object({
  name: z.string(),
  /** Empty for every site. */
  sites: Settings.shape.neverShare,
  ttlSeconds: z.number(),
});

const AccessLimits = z.object({ sites: z.array(z.string()), expiresAt: z.string() });

/** `id` is the MCP request's, by which its client may cancel it. */
const message = <Type extends string, Payload extends z.ZodMiniType>(type: Type, payload: Payload) =>
  z.object({ type: z.literal(type), id: z.optional(z.unknown()), payload });
const Request = z.discriminatedUnion("type", [
  message("mcp:call", z.object({ tool: z.string(), args: z.optional(z.unknown()) })),
  message("mcp:resource", z.object({ uri: z.string() })),
  message("mcp:cancel", z.unknown()),
]);

interface RemoteAgentDependencies extends DispatchParts<"agents" | "dispatcher"> {
  account: Account;
  connection: Connection;
  resources: Resources;
}

export class RemoteAgents {
  readonly #running = signal<{ grantId: string; id: unknown; stop: AbortController }[]>([]);
  readonly #recentlyUsed = signal<ReadonlyMap<string, ReturnType<typeof setTimeout>>>(new Map());
  /** The ids of the grants through which agents are calling. */
  readonly inUse: ReadonlySignal<string[]> = computed(() => [
    ...new Set([...this.#running.value.map(({ grantId }) => grantId), ...this.#recentlyUsed.value.keys()]),
  ]);
  /** Each grant's sites and expiry, by its id. They are kept here, where the server cannot widen them. */
  readonly #limits = new Collection("agent-access", AccessLimits);

  constructor(private readonly deps: RemoteAgentDependencies) {
    const { account, agents, connection } = deps;
    connection.onCall.value = (call) =>
      void this.#run(call)
        .catch(failureResult)
        .then((payload) => call.reply({ type: "mcp:result", payload }));
    // An agent whose access has ended gives up its tabs.
    effect(() => {
      const grants = account.registration.value?.grants ?? [];
      const ended = agents.list.value.filter(
        ({ id, kind }) => kind === "remote" && !grants.some((grant) => grant.id === id),
      );
      untracked(() => {
        for (const { id } of ended) agents.release(id);
      });
    });
  }

  async create(request: z.input<typeof CreateAccessRequest>): Promise<ShareLink> {
    const { name, sites, ttlSeconds } = CreateAccessRequest.parse(request);
    const link = await this.deps.account.createLink({ name, ttlSeconds, scope: "agent" });
    await this.#limits.put(link.id, { sites, expiresAt: link.expiresAt });
    for (const { id, expiresAt } of await this.#limits.list())
      if (Date.parse(expiresAt) < Date.now()) await this.#limits.put(id, null);
    return link;
  }

  /** The sites of each access that was made here. */
  async sites(): Promise<Record<string, string[]>> {
    return Object.fromEntries((await this.#limits.list()).map(({ id, sites }) => [id, sites]));
  }

  async #run({ grantId, name, body, reply, signal }: AgentCall): Promise<unknown> {
    const { data } = Request.safeParse(body);
    if (!data)
      throw new ToolError("INVALID_ARGUMENTS", "The extension does not understand that request.", {
        next: "Ask its owner to update the extension.",
      });
    if (data.type === "mcp:cancel") {
      for (const { stop, id, grantId: owner } of this.#running.value)
        if (owner === grantId && id === data.id) stop.abort();
      return { success: true };
    }
    const running = { grantId, id: data.id, stop: new AbortController() };
    this.#running.value = [...this.#running.value, running];
    try {
      const limits = await this.#limits.get(grantId);
      if (!limits)
        throw new ToolError("ACCESS_UNKNOWN", "This access was not created in this browser.", {
          next: "Ask its owner to create one under Agents in the extension's settings.",
        });
      const sites = limits.sites.length > 0 ? limits.sites : undefined;
      const caller = { id: grantId, name, kind: "remote", sites } as const;
      if (data.type === "mcp:resource") return await this.deps.resources.read(caller, data.payload.uri);
      return await this.deps.dispatcher.call(caller, data.payload.tool, data.payload.args ?? {}, {
        signal: AbortSignal.any([signal, running.stop.signal]),
        progress: (payload) => reply({ type: "mcp:progress", payload }),
      });
    } finally {
      this.#noteUse(grantId);
      this.#running.value = this.#running.value.filter((other) => other !== running);
    }
  }

  #noteUse(grantId: string): void {
    clearTimeout(this.#recentlyUsed.value.get(grantId));
    const timer = setTimeout(() => {
      this.#recentlyUsed.value = new Map([...this.#recentlyUsed.value].filter(([id]) => id !== grantId));
      // Fetches the grant's time of last use.
      this.deps.account.refresh();
    }, IN_USE_MS);
    this.#recentlyUsed.value = new Map(this.#recentlyUsed.value).set(grantId, timer);
  }
}
