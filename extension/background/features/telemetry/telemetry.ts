// Sends usage figures for the server's public stats, only after the owner opts in.
import { computed } from "@preact/signals-core";
import * as z from "zod/mini";
import { Api } from "../../../../web/api/client";
import type { DispatchParts } from "../../dispatch/dispatcher";
import { scheduleRepeating } from "../../platform/alarms";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { History } from "../history/history";
import { addTokens, NO_TOKENS, Tokens } from "../history/usage";

const INTERVAL_MINUTES = 5;
const MAX_AGENTS = 64;
/** The most input tokens, and the most output tokens, in one event. The rest goes with the next. */
const MAX_EVENT_TOKENS = 10_000_000;
/** The clients that the server counts by name. */
const KNOWN_CLIENTS =
  "Claude Codex ChatGPT Perplexity Windsurf Cursor Antigravity OpenCode OpenClaw Grok Gemini Hermes".split(
    " ",
  );

/** The tokens that one event reports, and that event's id. */
const TokenReport = z.extend(Tokens, { id: z.string() });
type TokenReport = z.infer<typeof TokenReport>;

/** This browser as one server's stats know it. It stays after opting out, so that its data can be erased. */
const Install = z.object({
  id: z.string(),
  isOn: z.boolean(),
  /** The part of the total tokens that has been reported, or was used before opting in. */
  counted: z.optional(Tokens),
  /** A report that was sent but not answered. It goes again under the same id, which the server counts once. */
  due: z.optional(TokenReport),
});
type Install = z.infer<typeof Install>;

interface TelemetryDependencies extends DispatchParts<"agents" | "settings"> {
  history: Pick<History, "totalTokens">;
}

export class Telemetry {
  readonly #serverUrl = computed(() => this.deps.settings.value.serverUrl);

  static async start(deps: TelemetryDependencies): Promise<Telemetry> {
    const installs = await loadStored("local", "telemetry", withDefault(z.record(z.string(), Install), {}));
    return new Telemetry(deps, installs);
  }

  private constructor(
    private readonly deps: TelemetryDependencies,
    private readonly installsByServer: Stored<Record<string, Install>>,
  ) {
    scheduleRepeating(
      "telemetry",
      INTERVAL_MINUTES,
      () => this.#install?.isOn === true,
      () => this.#send("periodic"),
    );
  }

  get #install(): Install | undefined {
    return this.installsByServer.value[this.#serverUrl.value];
  }

  /** Returns what the options page shows, with the events that would be sent next. */
  async state() {
    return {
      isOn: this.#install?.isOn ?? false,
      hasSent: this.#install !== undefined,
      next: this.#buildEvents("periodic", this.#nextReport()),
    };
  }

  async enable(isOn: boolean): Promise<void> {
    const id = this.#install?.id ?? crypto.randomUUID();
    await this.#save({ id, isOn, counted: this.deps.history.totalTokens });
    await this.#send("install_announce");
  }

  /** Opts out, and has the server delete what this browser sent. */
  async erase(): Promise<void> {
    const install = this.#install;
    const api = new Api(this.#serverUrl.value);
    if (!install) return;
    await this.#save({ ...install, isOn: false });
    await navigator.locks.request("telemetry", () => api.forgetTelemetry(install.id));
    await this.#save(undefined);
  }

  async #save(install: Install | undefined): Promise<void> {
    const { [this.#serverUrl.value]: _, ...others } = this.installsByServer.value;
    await this.installsByServer.save(install ? { ...others, [this.#serverUrl.value]: install } : others);
    notifyUi();
  }

  /** Returns the unanswered report, or else a new one of the tokens that have not been counted. */
  #nextReport(): TokenReport {
    const install = this.#install;
    const id = crypto.randomUUID();
    if (!install?.isOn) return { id, ...NO_TOKENS };
    if (install.due) return install.due;
    const total = this.deps.history.totalTokens;
    const uncounted = (kind: keyof Tokens) =>
      Math.max(0, Math.min(MAX_EVENT_TOKENS, Math.floor(total[kind] - (install.counted ?? total)[kind])));
    return { id, inputTokens: uncounted("inputTokens"), outputTokens: uncounted("outputTokens") };
  }

  /** Builds one event for each known client that is at work. The first carries the tokens. */
  #buildEvents(type: string, due: TokenReport): object[] {
    const agents = this.deps.agents.list.value;
    const clients = KNOWN_CLIENTS.filter((client) =>
      agents.some(({ name }) => name.toLowerCase().includes(client.toLowerCase())),
    );
    return (clients.length > 0 ? clients : ["unknown"]).map((client, index) => ({
      event_id: index === 0 ? due.id : crypto.randomUUID(),
      install_uuid: this.#install?.id ?? "(made when you turn this on)",
      ts_minute: Math.floor(Date.now() / 60_000) * 60_000,
      mcp_client: client,
      tokens_in: index === 0 ? due.inputTokens : 0,
      tokens_out: index === 0 ? due.outputTokens : 0,
      active_count_version: 2,
      active_agent_count: Math.min(MAX_AGENTS, agents.length),
      event_type: type,
    }));
  }

  async #send(type: string): Promise<void> {
    await navigator.locks.request("telemetry", async () => {
      if (!this.#install?.isOn) return;
      const { counted = this.deps.history.totalTokens, ...install } = this.#install;
      const api = new Api(this.#serverUrl.value);
      const due = this.#nextReport();
      const events = this.#buildEvents(type, due);
      await this.#save({ ...install, counted, due });
      await api.sendTelemetry(events);
      // The owner may have opted out, or chosen another server, meanwhile.
      if (this.#install?.due?.id === due.id)
        await this.#save({ ...this.#install, counted: addTokens(counted, due), due: undefined });
    });
  }
}
