// Keeps the socket to the relay open while someone has access, and tracks who is watching.
import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import type { LinkStatus } from "../../../web/relay/link";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { GrantRecords } from "../../../web/relay/source/admission";
import type { AgentCall } from "../../../web/relay/source/agent-calls";
import type { ControlHandler, StockReporter } from "../../../web/relay/source/commands";
import { Publisher } from "../../../web/relay/source/publisher";
import type { Settings } from "../../shared/settings";
import { waitUntil, whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "./account";

/** The holder of a help link, and what it may be shown. */
export interface LinkHolder {
  peer: number;
  tabId: number;
  /** Whether it may see a page or frame. */
  allows(url: string): boolean;
}

export class Connection {
  readonly publisher = signal<Publisher | undefined>();
  /** The admitted watchers, under the names that they had when they joined. */
  readonly #joined = signal<Watcher[]>([]);
  /** As JSON, so that reloading the grants changes `watchers` only if a name differs. */
  readonly #names = computed(() => JSON.stringify(this.#joined.value.map((one) => this.nameOf(one))));
  readonly watchers: ReadonlySignal<Watcher[]> = computed(() => {
    const names: string[] = JSON.parse(this.#names.value);
    return this.#joined.value.map((one, index) => ({ ...one, name: names[index] ?? one.name }));
  });
  /** Set while viewers want the page. It gets a new value each time they need a keyframe. */
  readonly captureRequest = signal<symbol | undefined>();
  onControl: ControlHandler = async () => "no-tab";
  /** Handles the commands of those who came by a help link, in place of `onControl`. */
  onHelpControl: ControlHandler = async () => "help-only";
  /** The holder of a help link whose turn it is to be shown its tab. */
  readonly linkHolder = signal<LinkHolder | undefined>();
  /** Handles remote agents' calls. One that comes while the worker is starting waits until this is set. */
  readonly onCall = signal<((call: AgentCall) => void) | undefined>();
  /** Gives stock viewers' status. A request waits until this is set, or it would say that no task runs. */
  readonly onReport = signal<StockReporter | undefined>();
  readonly #linkStatus = signal<LinkStatus | "idle">("idle");
  readonly status = computed(() => (this.replaced.value ? "replaced" : this.#linkStatus.value));
  /** Increased to force a new connection. */
  readonly #attempt = signal(0);

  static async open(account: Account, settings: ReadonlySignal<Settings>): Promise<Connection> {
    return new Connection(
      account,
      settings,
      await loadStored("session", "replaced", withDefault(z.boolean(), false)),
    );
  }

  private constructor(
    private readonly account: Account,
    settings: ReadonlySignal<Settings>,
    /** Whether a copy of this profile took the room. Reconnecting would make the two evict each other. */
    private readonly replaced: Stored<boolean>,
  ) {
    const server = computed(() => account.registration.value?.server);
    const key = computed(() => account.registration.value?.key);
    const endpoint = computed(() => {
      if (!account.isShared.value || replaced.value || !server.value || !key.value) return undefined;
      return { server: server.value, token: key.value, attempt: this.#attempt.value };
    });
    const isStrict = computed(() => settings.value.onlyVerified);
    const recordsAt = (server: string): GrantRecords => ({
      get: (grantId) => untracked(() => account.recordOf(grantId)),
      endPairing: (grantId, paired) =>
        account.issued.update(server, grantId, (record) => (record.kind === "pairing" ? paired : record)),
      refresh: () => account.refreshed(),
      isStrict: () => isStrict.peek(),
    });
    effect(() => {
      void [
        isStrict.value,
        account.registration.value?.grants.map(({ id }) => account.issued.get(server.value ?? "", id)),
      ];
      untracked(() => this.publisher.value?.link.review());
    });
    whileSet(endpoint, ({ server, token }, closed) => {
      this.#linkStatus.value = "connecting";
      this.publisher.value = new Publisher(
        {
          server,
          token,
          grants: recordsAt(server),
          onStart: () => {
            this.captureRequest.value = Symbol();
          },
          onStop: () => {
            this.captureRequest.value = undefined;
          },
          onControl: (sender, command) =>
            sender.scope === "help" ? this.onHelpControl(sender, command) : this.onControl(sender, command),
          onCall: (call) =>
            void waitUntil(() => this.onCall.value, call.signal).then((handle) => handle?.(call)),
          getStockReport: async () => (await waitUntil(() => this.onReport.value, closed))?.(),
          onWatchers: (watchers) => {
            this.#joined.value = watchers;
            account.refresh();
          },
          onLinkStatus: (status) => {
            if (closed.aborted) return;
            this.#linkStatus.value = status;
            if (status !== "open") this.#joined.value = [];
            if (status === "replaced") void replaced.save(true);
            // The refresh finds out whether the key was rotated here or is unknown to the server.
            if (status === "revoked" || status === "expired") account.refresh();
            if (status === "open") void account.catchUp();
          },
        },
        closed,
      );
      closed.addEventListener("abort", () => this.#reset());
    });
  }

  /** A watcher's current name. */
  nameOf({ grantId, name }: Watcher): string {
    return this.account.registration.value?.grants.find(({ id }) => id === grantId)?.name ?? name;
  }

  /**
   * Tells the relay how many requests wait for a person, for dashboards' overviews. The relay forgets it
   * with the socket, so call this in an effect, which then runs again for each new one.
   */
  sendWaitingCount(count: number): void {
    if (this.#linkStatus.value !== "open") return;
    this.publisher.value?.relay.sendText(JSON.stringify({ type: "ext:waiting", payload: { count } }));
  }

  /** Reconnects if the socket was closed as revoked or expired, since the key may still be valid. */
  retry(): void {
    if (this.#linkStatus.value === "revoked" || this.#linkStatus.value === "expired") this.#attempt.value++;
  }

  /** Takes the room back from whichever browser replaced this one. */
  async reclaim(): Promise<void> {
    await this.replaced.save(false);
    this.retry();
  }

  #reset(): void {
    batch(() => {
      this.publisher.value = undefined;
      this.captureRequest.value = undefined;
      this.#joined.value = [];
      this.#linkStatus.value = "idle";
    });
  }
}
