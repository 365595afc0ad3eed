// Decides which of the relay's watchers are admitted, by the source's own record of its grants, and sets up a
// session with each encrypted one.
import { attempt } from "../../util/attempt";
import { fromBase64Url, toBase64Url } from "../../util/bytes";
import {
  commitmentTo,
  type EncryptedRecord,
  finishAsSource,
  type GrantRecord,
  newKey,
} from "../encryption/keys";
import { type Denial, type SourceHandshake, ViewerHandshake } from "../encryption/messages";
import { type Ciphers, type Initiator, initiate } from "../encryption/noise";
import { openFrame, presharedFor } from "../encryption/session";
import type { RelayLink } from "../link";
import { Flag, type Frame, jsonFragment, Kind, parseJson, unpack } from "../protocol/frame";
import type { Watcher } from "../protocol/messages";

const MAX_HANDSHAKE_BYTES = 1024;
/** How many answers to an offer are read from one socket. Each costs some milliseconds. */
const MAX_HANDSHAKES = 10;
/** How many plain frames, from all peers, may wait for their grant to be looked up. */
const MAX_HELD = 64;
const MAX_TIMER_MS = 3_600_000;

/** The source's record of the grants that it issued. Call `review` on the publisher after any change. */
export interface GrantRecords {
  get(grantId: string): GrantRecord | undefined;
  /** Stores what a pairing has become, unless it has ended already. `get` gives it only once it is stored. */
  endPairing(grantId: string, record: GrantRecord): Promise<void>;
  /** Looks for the grant that an open pairing code has made. */
  refresh(): Promise<void>;
  /** Whether only verified, encrypted devices are admitted. */
  isStrict(): boolean;
}

export interface Session extends Ciphers {
  tagKey: string;
  isVerified: boolean;
}

/** A listed watcher. One that leaves is never this object again, whoever the relay gives its number. */
export interface Peer {
  /** As the relay lists it, but with the record's scope. */
  watcher: Watcher;
  isAdmitted: boolean;
  session?: Session;
}

interface Candidate extends Peer {
  /** What it was last sent, or waits for. Each is done once. */
  step?: "looking" | "looked" | "committed" | "storing" | "offered" | Denial;
  initiator?: Initiator;
  handshakes: number;
}

const isUndecided = ({ step }: Candidate): boolean =>
  step === "looking" || step === "looked" || step === "storing";

export class Admission {
  #held: { peer: Candidate; retry: () => void }[] = [];
  #peers = new Map<number, Candidate>();
  #expiryTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly relay: Pick<RelayLink, "sendFragment">,
    private readonly records: GrantRecords,
    private readonly onChange: () => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => clearTimeout(this.#expiryTimer));
  }

  get peers(): Peer[] {
    return [...this.#peers.values()];
  }

  get(peer: number): Peer | undefined {
    return this.#peers.get(peer);
  }

  /** Takes the relay's list. A peer whose grant has changed counts as gone, so that it inherits nothing. */
  setListed(watchers: Watcher[]): void {
    const peers = new Map<number, Candidate>();
    for (const watcher of watchers) {
      const known = this.#peers.get(watcher.peer) ?? { watcher, isAdmitted: false, handshakes: 0 };
      const isSame = known.watcher.grantId === watcher.grantId && known.watcher.dialect === watcher.dialect;
      if (isSame && watcher.peer > 0) peers.set(watcher.peer, known);
    }
    this.#peers = peers;
    this.review();
  }

  /** Whether a grant's holder may be sent anything now. */
  isValid(grantId: string | null): boolean {
    const record = this.#recordOf(grantId);
    return record !== undefined && this.#isAllowed(record);
  }

  /** Whether a peer's commands count. It reads the clock, since the expiry timer stops while a computer sleeps. */
  mayCommand({ isAdmitted, watcher }: Peer): boolean {
    return isAdmitted && this.isValid(watcher.grantId);
  }

  /** Decides anew for every peer. */
  review(): void {
    if (this.signal.aborted) return;
    for (const peer of this.#peers.values()) {
      const record = this.#recordOf(peer.watcher.grantId);
      // It must hear of this before the next stream, which it would otherwise take for a forgery.
      if (!record && peer.session) this.#refuse(peer, "not-invited");
      if (record?.kind !== "encrypted") peer.session = peer.initiator = undefined;
      if (record) peer.watcher = { ...peer.watcher, scope: record.scope };
      peer.isAdmitted = this.#advance(peer, record);
    }
    this.onChange();
    // Not at once: a review may run in a signal's effect, where a command's own effects would be put off.
    for (const { peer, retry } of this.#held.splice(0))
      queueMicrotask(() => this.#peers.get(peer.watcher.peer) === peer && attempt(retry));
  }

  /**
   * Calls `retry` after the next review if this peer's grant is still being looked up, and returns whether it
   * will. A program that has just exchanged a code sends its commands without waiting to be admitted.
   */
  hold(number: number, retry: () => void): boolean {
    const peer = this.#peers.get(number);
    if (!peer || peer.isAdmitted || !isUndecided(peer) || this.#held.length >= MAX_HELD) return false;
    this.#held.push({ peer, retry });
    return true;
  }

  /** Reviews again when the first of these grants expires. */
  watchExpiry(grantIds: (string | null)[]): void {
    const first = Math.min(
      ...grantIds.map((id) => this.#recordOf(id)?.expiresAt ?? Number.POSITIVE_INFINITY),
    );
    clearTimeout(this.#expiryTimer);
    if (Number.isFinite(first))
      this.#expiryTimer = setTimeout(() => this.review(), Math.min(MAX_TIMER_MS, first - Date.now()));
  }

  /** Takes a watcher's frame. Returns it, opened, if it is an admitted watcher's request or command. */
  receive(frame: Frame): Frame | undefined {
    const peer = this.#peers.get(frame.peer);
    if (!peer) return undefined;
    if (!peer.session) {
      if (this.mayCommand(peer)) return frame;
      if (frame.flags & Flag.Handshake) this.#onHandshake(peer, frame);
      return undefined;
    }
    try {
      const opened = openFrame(peer.session, frame);
      return this.mayCommand(peer) ? opened : undefined;
    } catch (error) {
      console.warn("FSB ended a viewer's session:", error);
      peer.session = peer.step = undefined;
      this.review();
      return undefined;
    }
  }

  #recordOf(grantId: string | null): GrantRecord | undefined {
    const record = grantId === null ? undefined : this.records.get(grantId);
    return record && record.scope !== "agent" && record.expiresAt > Date.now() ? record : undefined;
  }

  #isAllowed(record: GrantRecord): boolean {
    return !this.records.isStrict() || (record.kind === "encrypted" && record.isVerified);
  }

  /** Takes a peer's next step, and returns whether it is admitted. */
  #advance(peer: Candidate, record: GrantRecord | undefined): boolean {
    const { dialect, encrypts } = peer.watcher;
    if (!record) this.#lookUp(peer);
    else if (record.kind === "plain") {
      if (!this.#isAllowed(record)) this.#refuse(peer, "not-encrypted");
      else peer.step = undefined;
      // A stock frame reaches every stock viewer, so a help link cannot be one.
      return this.#isAllowed(record) && (dialect === "native" || record.scope !== "help");
    } else if (record.kind === "encrypted") {
      if (peer.session) peer.session.isVerified = record.isVerified;
      else if (peer.step !== "offered") this.#offer(peer, record);
      return peer.session !== undefined && this.#isAllowed(record);
    } else if (dialect !== "native" || !encrypts)
      this.#endPairing(peer, { kind: "plain", scope: record.scope, expiresAt: record.expiresAt });
    else if (peer.step !== "committed" && peer.step !== "storing" && peer.step !== "wrong-key") {
      peer.step = "committed";
      this.#send(peer, { type: "commit", commitment: commitmentTo(record.publicKey) });
    }
    return false;
  }

  /** Refuses a peer with an unknown grant, but first sees whether it has just paired. */
  #lookUp(peer: Candidate): void {
    if (peer.step === "looked") this.#refuse(peer, "not-invited");
    if (peer.step === "looking" || peer.step === "not-invited") return;
    peer.step = "looking";
    void this.records.refresh().then(() => {
      if (peer.step === "looking") peer.step = "looked";
      this.review();
    });
  }

  #endPairing(peer: Candidate, record: GrantRecord): void {
    if (peer.step === "storing") return;
    peer.step = "storing";
    this.records.endPairing(peer.watcher.grantId ?? "", record).then(() => this.review(), console.warn);
  }

  #offer(peer: Candidate, { sharedKey, publicKey, privateKey }: EncryptedRecord): void {
    if (peer.watcher.dialect !== "native") return;
    peer.step = "offered";
    peer.initiator = initiate(
      presharedFor(peer.watcher.peer, sharedKey, publicKey),
      fromBase64Url(privateKey),
    );
    this.#send(peer, { type: "offer", key: publicKey, message: toBase64Url(peer.initiator.message) });
  }

  #onHandshake(peer: Candidate, frame: Frame): void {
    const [record, { initiator }] = [this.#recordOf(peer.watcher.grantId), peer];
    const message = ViewerHandshake.parse(parseJson(unpack(frame, MAX_HANDSHAKE_BYTES)));
    if (message.type === "key" && record?.kind === "pairing" && peer.step === "committed") {
      const paired = attempt(() => finishAsSource(record, message.key, message.proof));
      if (paired) this.#endPairing(peer, paired);
      else this.#refuse(peer, "wrong-key");
    } else if (message.type === "accept" && initiator && ++peer.handshakes <= MAX_HANDSHAKES) {
      // One that fails may answer an offer from before a reconnect, so the right one is still awaited.
      const ciphers = attempt(() => initiator.finish(fromBase64Url(message.message)));
      if (!ciphers) return;
      [peer.session, peer.initiator] = [{ ...ciphers, tagKey: newKey(), isVerified: false }, undefined];
      this.review();
    }
  }

  #refuse(peer: Candidate, reason: Denial): void {
    if (peer.step !== reason) this.#send(peer, { type: "refused", reason });
    peer.step = reason;
  }

  #send({ watcher }: Peer, message: SourceHandshake): void {
    if (watcher.dialect === "native")
      this.relay.sendFragment(Kind.Reply, jsonFragment(message, Flag.Handshake), 0, watcher.peer);
  }
}
