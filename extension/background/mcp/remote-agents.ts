// Creates access for remote agents, and passes their calls from the relay to the dispatcher.

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import type { ShareLink } from "../../../web/api/client";
import type { AgentCall } from "../../../web/relay/source/agent-calls";
import { ToolError } from "../../shared/errors";
import { Settings } from "../../shared/settings";
import type { BackgroundCalls } from "../dispatch/background-calls";
import type { DispatchParts } from "../dispatch/dispatcher";
import { failureResult } from "../dispatch/failure";
import type { GrantSites } from "../dispatch/grant-sites";
import type { Account } from "../sharing/account";
import type { Connection } from "../sharing/connection";
import type { Resources } from "./resources";

/** An agent thinks between calls, so its access counts as in use for this long after one. */
const IN_USE_MS = 60_000;

/** What the owner chooses for an agent's access. */
export const AccessTerms = z.object({
  name: z.string(),
  /** Empty for every site. */
  sites: Settings.shape.neverShare,
  ttlSeconds: z.number(),
});

/** `id` is the MCP request's, by which its client may cancel it. */
const message = <Type extends string, Payload extends z.ZodMiniType>(type: Type, payload: Payload) =>
  z.object({ type: z.literal(type), id: z.optional(z.unknown()), payload });
const Request = z.discriminatedUnion("type", [
  message("mcp:call", z.object({ tool: z.string(), args: z.optional(z.unknown()) })),
  message("mcp:resource", z.object({ uri: z.string() })),
  message("mcp:cancel", z.unknown()),
]);

interface RemoteAgentDependencies extends DispatchParts<"agents" | "settings"> {
  account: Account;
  backgroundCalls: BackgroundCalls;
  connection: Connection;
  grantSites: GrantSites;
  resources: Resources;
}

export class RemoteAgents {
  readonly #running = signal<{ grantId: string; id: unknown; stop: AbortController }[]>([]);
  readonly #recentlyUsed = signal<ReadonlyMap<string, ReturnType<typeof setTimeout>>>(new Map());
  /** The ids of the grants through which agents are calling. A recent call counts unless the next would be refused. */
  readonly inUse: ReadonlySignal<string[]> = computed(() => {
    const recent = this.deps.settings.value.onlyVerified ? [] : this.#recentlyUsed.value.keys();
    return [...new Set([...this.#running.value.map(({ grantId }) => grantId), ...recent])];
  });

  constructor(private readonly deps: RemoteAgentDependencies) {
    const { account, agents, connection } = deps;
    connection.onCall.value = (call) =>
      void this.#run(call)
        .catch(failureResult)
        .then((payload) => call.reply({ type: "mcp:result", payload }));
    effect(() => {
      const [publisher, isInUse] = [connection.publisher.value, this.inUse.value.length > 0];
      untracked(() => publisher?.link.setAgentInUse(isInUse));
    });
    // Refusing all that is not encrypted also ends the calls that are running.
    effect(() => {
      if (deps.settings.value.onlyVerified) for (const { stop } of this.#running.peek()) stop.abort();
    });
    // An agent whose access has ended gives up its tabs, and one whose access was renamed takes that name.
    effect(() => {
      const grants = account.registration.value?.grants ?? [];
      const remote = agents.list.value.filter(({ kind }) => kind === "remote");
      untracked(() => {
        for (const { id, name } of remote) {
          const grant = grants.find((one) => one.id === id);
          if (!grant) agents.release(id);
          else if (grant.name !== name) agents.rename(id, grant.name);
        }
      });
    });
  }

  async create(request: z.input<typeof AccessTerms>): Promise<ShareLink> {
    const { name, sites, ttlSeconds } = AccessTerms.parse(request);
    const link = await this.deps.account.createLink({ name, ttlSeconds, scope: "agent" });
    await this.deps.grantSites.set(link.id, { sites, expiresAt: link.expiresAt });
    return link;
  }

  /** The sites of each access for which they were set here. */
  sites(): Record<string, string[]> {
    return this.deps.grantSites.all();
  }

  /** Replaces a grant's sites. They also hold for its running calls, tasks and triggers. */
  async setSites(grantId: string, lines: string[]): Promise<void> {
    const { sites } = z.pick(AccessTerms, { sites: true }).parse({ sites: lines });
    const grant = this.deps.account.registration.peek()?.grants.find(({ id }) => id === grantId);
    if (grant?.scope !== "agent") throw new Error("That access has ended.");
    await this.deps.grantSites.set(grantId, { sites, expiresAt: grant.expiresAt });
    // The owner has thereby accepted an access that was made through the HTTP API.
    const record = { kind: "plain", scope: "agent", expiresAt: Date.parse(grant.expiresAt) } as const;
    await this.deps.account.issued.add(this.deps.settings.peek().serverUrl, grantId, record);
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
    const { sites, expiresAt } = this.#admit(grantId);
    const running = { grantId, id: data.id, stop: new AbortController() };
    this.#running.value = [...this.#running.value, running];
    try {
      const caller = { id: grantId, name, kind: "remote", sites, grantId } as const;
      if (data.type === "mcp:resource") return await this.deps.resources.read(caller, data.payload.uri);
      return await this.deps.backgroundCalls.call(caller, data.payload.tool, data.payload.args ?? {}, {
        signal: AbortSignal.any([signal, running.stop.signal]),
        progress: (payload) => reply({ type: "mcp:progress", payload }),
        accessEndsAt: expiresAt,
      });
    } finally {
      this.#noteUse(grantId);
      this.#running.value = this.#running.value.filter((other) => other !== running);
    }
  }

  /** Returns the sites and expiry of a grant that this browser issued to an agent. Throws for any other. */
  #admit(grantId: string): { sites: string[]; expiresAt: number } {
    const { account, grantSites, settings } = this.deps;
    const [record, sites] = [account.recordOf(grantId), grantSites.get(grantId)];
    if (record?.scope !== "agent" || record.expiresAt <= Date.now() || !sites)
      throw new ToolError("ACCESS_UNKNOWN", "This access was not created in this browser.", {
        next: "Ask its owner to create one under Agents in the extension's settings.",
      });
    if (settings.peek().onlyVerified)
      throw new ToolError(
        "NOT_ENCRYPTED",
        "The owner admits only encrypted devices, and remote MCP is not encrypted end to end.",
        {
          next: "Ask the owner to turn off “Only verified, encrypted devices”, or connect on their machine with fsb mcp.",
        },
      );
    return { sites, expiresAt: record.expiresAt };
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
