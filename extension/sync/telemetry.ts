// Usage figures for the server's public stats, sent only after the owner opts in.
import { computed, type ReadonlySignal } from "@preact/signals-core";
import * as z from "zod/mini";
import { Api } from "../../web/api";
import { repeat } from "../worker/alarms";
import type { Choices } from "../worker/choices";
import { touch } from "../worker/collection";
import { or, type Stored, stored } from "../worker/stored";

const EVERY_MINUTES = 5;
const MOST_AGENTS = 64;
/** The clients that the server counts by name. */
const CLIENTS =
  "Claude Codex ChatGPT Perplexity Windsurf Cursor Antigravity OpenCode OpenClaw Grok Gemini Hermes".split(
    " ",
  );

/** By server. An id stays after opting out, so that what it sent can still be erased. */
const Installs = z.record(z.string(), z.object({ id: z.string(), isOn: z.boolean() }));
type Installs = z.infer<typeof Installs>;

export class Telemetry {
  readonly #installs: Stored<Installs>;
  readonly #server: ReadonlySignal<string>;
  readonly #agents: () => string[];

  /** `agents` gives the client's name for each agent at work. */
  static async start(choices: Choices, agents: () => string[]): Promise<Telemetry> {
    return new Telemetry(choices, agents, await stored("local", "telemetry", or(Installs, {})));
  }

  private constructor({ settings }: Choices, agents: () => string[], installs: Stored<Installs>) {
    [this.#installs, this.#agents] = [installs, agents];
    this.#server = computed(() => settings.value.serverUrl);
    repeat(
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
      next: this.#events("periodic"),
    };
  }

  async enable(isOn: boolean): Promise<void> {
    await this.#save({ id: this.#install?.id ?? crypto.randomUUID(), isOn });
    await this.#send("install_announce");
  }

  async erase(): Promise<void> {
    const [install, api] = [this.#install, new Api(this.#server.value)];
    if (!install) return;
    await this.#save({ ...install, isOn: false });
    await navigator.locks.request("telemetry", () =>
      api.send("POST", "/api/telemetry/forget", { body: { install_uuid: install.id } }),
    );
    await this.#save(undefined);
  }

  async #save(install: Installs[string] | undefined): Promise<void> {
    const { [this.#server.value]: _, ...others } = this.#installs.value;
    await this.#installs.save(install ? { ...others, [this.#server.value]: install } : others);
    touch();
  }

  #events(type: string): object[] {
    const agents = this.#agents();
    const named = CLIENTS.filter((client) =>
      agents.some((name) => name.toLowerCase().includes(client.toLowerCase())),
    );
    return (named.length > 0 ? named : ["unknown"]).map((client) => ({
      event_id: crypto.randomUUID(),
      install_uuid: this.#install?.id ?? "(made when you turn this on)",
      ts_minute: Math.floor(Date.now() / 60_000) * 60_000,
      mcp_client: client,
      tokens_in: 0,
      tokens_out: 0,
      active_count_version: 2,
      active_agent_count: Math.min(MOST_AGENTS, agents.length),
      event_type: type,
    }));
  }

  async #send(type: string): Promise<void> {
    await navigator.locks.request("telemetry", async () => {
      if (!this.#install?.isOn) return;
      await new Api(this.#server.value).send("POST", "/api/telemetry/events", {
        body: { events: this.#events(type) },
      });
    });
  }
}
