// Sends a viewer's probes, and learns from their answers the mirror's age and the source's clock.
import type { Reply } from "../protocol/control";
import { Kind } from "../protocol/frame";
import type { Dialect, Request } from "../protocol/messages";
import type { ViewerChannel } from "./channel";
import { Freshness, MAX_LIVE_AGE_MS, PROBE_INTERVAL_MS } from "./freshness";

/** The source's clock is taken from the quickest answer, for up to this long. */
const CLOCK_SAMPLE_MS = 30_000;

export class Prober {
  readonly freshness = new Freshness();
  /** The source's clock less this device's. */
  clockOffsetMs = 0;
  #clockSample = { roundTripMs: Number.POSITIVE_INFINITY, at: 0 };
  #dialect: Dialect | undefined;
  #expiry: ReturnType<typeof setTimeout> | undefined;

  /** `afterQueued` runs an action once the frames received so far are drawn. `onChange` follows the age. */
  constructor(
    private readonly link: Pick<ViewerChannel, "hasKey" | "ping" | "send">,
    private readonly afterQueued: (action: () => void) => void,
    private readonly onChange: () => void,
    signal: AbortSignal,
  ) {
    const tick = () => {
      this.probe();
      onChange();
    };
    const timer = setInterval(tick, PROBE_INTERVAL_MS);
    // A hidden page's timers may not have run for a minute.
    document.addEventListener("visibilitychange", tick, { signal });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      clearTimeout(this.#expiry);
    });
  }

  /** Starts over with a source that speaks `dialect`, or with none. */
  setSource(dialect: Dialect | undefined): void {
    this.#dialect = dialect;
    [this.clockOffsetMs, this.#clockSample.at] = [0, 0];
    this.freshness.reset();
    this.probe();
  }

  probe(): void {
    const sent = Date.now();
    if (this.#dialect === "native")
      this.link.send(Kind.Request, { type: "clock", sent, acks: true } satisfies Request);
    // An encrypted viewer does not take the relay's word that the mirror is current.
    if (this.#dialect && !this.freshness.isSourceAnswering && !this.link.hasKey)
      this.link.ping(() => this.#confirm(() => this.link.hasKey || this.freshness.relayAnswered(sent)));
  }

  /** Takes the source's answer. `received` is the sequence number of the last change that has arrived. */
  receive({ sent, now, sequence, backlog = 0 }: Extract<Reply, { type: "clock" }>, received?: number): void {
    const at = Date.now();
    if (at - sent < this.#clockSample.roundTripMs || at - this.#clockSample.at > CLOCK_SAMPLE_MS) {
      this.#clockSample = { roundTripMs: at - sent, at };
      this.clockOffsetMs = now - (sent + at) / 2;
    }
    // An answer overtakes the changes when the relay restarts a viewer that has fallen off its log.
    const isAhead = sequence !== undefined && received !== undefined && ((sequence - received) | 0) > 0;
    if (!isAhead && sent <= at) this.#confirm(() => this.freshness.sourceAnswered(sent, backlog));
  }

  #confirm(update: () => void): void {
    this.afterQueued(() => {
      update();
      clearTimeout(this.#expiry);
      const liveForMs = MAX_LIVE_AGE_MS - (this.freshness.ageMs(Date.now()) ?? 0);
      if (liveForMs >= 0) this.#expiry = setTimeout(this.onChange, liveForMs + 1);
      this.onChange();
    });
  }
}
