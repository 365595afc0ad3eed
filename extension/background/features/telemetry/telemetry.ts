// Usage figures for the server's public stats, sent only after the owner opts in.
import { computed, type ReadonlySignal } from "@preact/signals-core";
import * as z from "zod/mini";
import { Api } from "../../../../web/api/client";
import { scheduleRepeating } from "../../platform/alarms";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { Preferences } from "../../sharing/preferences";
import { NO_TOKENS, plus, Tokens } from "../history/usage";

const EVERY_MINUTES = 5;
const MOST_AGENTS = 64;
/** In one event, each way. The rest goes with the next. */
const MOST_TOKENS = 10_000_000;
/** The clients that the server counts by name. */
const CLIENTS =
  "Claude Codex ChatGPT Perplexity Windsurf Cursor Antigravity OpenCode OpenClaw Grok Gemini Hermes".split(
    " ",
  );

/** By server. An id stays after opting out, so that what it sent can still be erased. */
const Installs = z.record(
  z.string(),
  z.object({
    id: z.string(),
    isOn: z.boolean(),
    /** The ledger's total, as far as it has been reported or came before opting in. */
    counted: z.optional(Tokens),
    /** Sent, but not answered. It goes again under the same id, which the server counts once. */
    due: z.optional(z.extend(Tokens, { id: z.string() })),
  }),
);
type Installs = z.infer<typeof Installs>;
type Due = NonNullable<Installs[string]["due"]>;

export class Telemetry {
  readonly #installs: Stored<Installs>;
  readonly #server: ReadonlySignal<string>;
  readonly #agents: () => string[];
  readonly #tokens: () => Tokens;

  /** `agents` gives the client's name for each agent at work, and `tokens` the total ever used. */
  static async start(
    preferences: Preferences,
    agents: () => string[],
    tokens: () => Tokens,
  ): Promise<Telemetry> {
    return new Telemetry(
      preferences,
      agents,
      tokens,
      await loadStored("local", "telemetry", withDefault(Installs, {})),
    );
  }

  private constructor(
    { settings }: Preferences,
    agents: () => string[],
    tokens: () => Tokens,
    installs: Stored<Installs>,
  ) {
    [this.#installs, this.#agents, this.#tokens] = [installs, agents, tokens];
    this.#server = computed(() => settings.value.serverUrl);
    scheduleRepeating(
      "telemetry",
      EVERY_MINUTES,
      () => this.#install?.isOn === true,
      () => this.#send("periodic"),
    );
  }

  get #install(): Installs[string] | undefined {
    return this.#installs.value[this.#server.value];
  }

  async state() {
    return {
      isOn: this.#install?.isOn ?? false,
      hasSent: this.#install !== undefined,
      next: this.#events("periodic", this.#due()),
    };
  }

  async enable(isOn: boolean): Promise<void> {
    await this.#save({ id: this.#install?.id ?? crypto.randomUUID(), isOn, counted: this.#tokens() });
    await this.#send("install_announce");
  }

  async erase(): Promise<void> {
    const [install, api] = [this.#install, new Api(this.#server.value)];
    if (!install) return;
    await this.#save({ ...install, isOn: false });
    await navigator.locks.request("telemetry", () => api.forgetTelemetry(install.id));
    await this.#save(undefined);
  }

  async #save(install: Installs[string] | undefined): Promise<void> {
    const { [this.#server.value]: _, ...others } = this.#installs.value;
    await this.#installs.save(install ? { ...others, [this.#server.value]: install } : others);
    notifyUi();
  }

  #due(): Due {
    const [install, total] = [this.#install, this.#tokens()];
    const fresh = (way: keyof Tokens) =>
      Math.max(0, Math.min(MOST_TOKENS, Math.floor(total[way] - (install?.counted ?? total)[way])));
    if (!install?.isOn) return { id: crypto.randomUUID(), ...NO_TOKENS };
    return (
      install.due ?? {
        id: crypto.randomUUID(),
        inputTokens: fresh("inputTokens"),
        outputTokens: fresh("outputTokens"),
      }
    );
  }

  /** One for each client. The first carries the tokens. */
  #events(type: string, due: Due): object[] {
    const agents = this.#agents();
    const named = CLIENTS.filter((client) =>
      agents.some((name) => name.toLowerCase().includes(client.toLowerCase())),
    );
    return (named.length > 0 ? named : ["unknown"]).map((client, index) => ({
      event_id: index === 0 ? due.id : crypto.randomUUID(),
      install_uuid: this.#install?.id ?? "(made when you turn this on)",
      ts_minute: Math.floor(Date.now() / 60_000) * 60_000,
      mcp_client: client,
      tokens_in: index === 0 ? due.inputTokens : 0,
      tokens_out: index === 0 ? due.outputTokens : 0,
      active_count_version: 2,
      active_agent_count: Math.min(MOST_AGENTS, agents.length),
      event_type: type,
    }));
  }

  async #send(type: string): Promise<void> {
    await navigator.locks.request("telemetry", async () => {
      if (!this.#install?.isOn) return;
      const { counted = this.#tokens(), ...install } = this.#install;
      const [api, due] = [new Api(this.#server.value), this.#due()];
      const events = this.#events(type, due);
      await this.#save({ ...install, counted, due });
      await api.sendTelemetry(events);
      // The owner may have opted out, or chosen another server, meanwhile.
      if (this.#install?.due?.id === due.id)
        await this.#save({ ...this.#install, counted: plus(counted, due), due: undefined });
    });
  }
}
