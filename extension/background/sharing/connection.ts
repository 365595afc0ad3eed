// The socket to the relay, open only while someone has access, and who is on the other end.
import { batch, computed, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { LinkStatus } from "../../../web/relay/link";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { AgentCall } from "../../../web/relay/source/agent-calls";
import type { ControlHandler, StockReporter } from "../../../web/relay/source/commands";
import { Publisher } from "../../../web/relay/source/publisher";
import { waitUntil, whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "./account";

export class Connection {
  readonly publisher = signal<Publisher | undefined>();
  readonly watchers = signal<Watcher[]>([]);
  /** Set while watchers want the page, and to a new value each time they need a keyframe. */
  readonly captureRequest = signal<symbol | undefined>();
  onControl: ControlHandler = async () => "no-tab";
  /** A call that comes while the worker is still starting waits for this. */
  readonly onCall = signal<((call: AgentCall) => void) | undefined>();
  /** So does a request for the status, which would otherwise say that no task is running. */
  readonly onReport = signal<StockReporter | undefined>();
  readonly #link = signal<LinkStatus | "idle">("idle");
  readonly status = computed(() => (this.#replaced.value ? "replaced" : this.#link.value));
  /** A copy of this profile took the room. Dialling again unasked would make the two take turns. */
  readonly #replaced: Stored<boolean>;
  readonly #attempt = signal(0);

  static async open(account: Account): Promise<Connection> {
    return new Connection(account, await loadStored("session", "replaced", withDefault(z.boolean(), false)));
  }

  private constructor(account: Account, replaced: Stored<boolean>) {
    this.#replaced = replaced;
    const server = computed(() => account.registration.value?.server);
    const key = computed(() => account.registration.value?.key);
    const dial = computed(() => {
      if (!account.isShared.value || replaced.value || !server.value || !key.value) return undefined;
      return { server: server.value, token: key.value, attempt: this.#attempt.value };
    });
    whileSet(dial, ({ server, token }, life) => {
      this.#link.value = "connecting";
      this.publisher.value = new Publisher(
        {
          server,
          token,
          onStart: () => {
            this.captureRequest.value = Symbol();
          },
          onStop: () => {
            this.captureRequest.value = undefined;
          },
          onControl: (sender, command) => this.onControl(sender, command),
          onCall: (call) => void waitUntil(() => this.onCall.value, call.signal).then((take) => take?.(call)),
          getStockReport: async () => (await waitUntil(() => this.onReport.value, life))?.(),
          onWatchers: (watchers) => {
            this.watchers.value = watchers;
            account.refresh();
          },
          onLinkStatus: (status) => {
            if (life.aborted) return;
            this.#link.value = status;
            if (status !== "open") this.watchers.value = [];
            if (status === "replaced") void replaced.save(true);
            // The refresh finds out whether the key was rotated here or is unknown to the server.
            if (status === "revoked" || status === "expired") account.refresh();
          },
        },
        life,
      );
      life.addEventListener("abort", () => this.#reset());
    });
  }

  /** Dials again if the link gave up although the server has not refused the key. */
  retry(): void {
    if (this.#link.value === "revoked" || this.#link.value === "expired") this.#attempt.value++;
  }

  /** Takes the room back from whichever browser replaced this one. */
  async reclaim(): Promise<void> {
    await this.#replaced.save(false);
    this.retry();
  }

  #reset(): void {
    batch(() => {
      this.publisher.value = undefined;
      this.captureRequest.value = undefined;
      this.watchers.value = [];
      this.#link.value = "idle";
    });
  }
}
