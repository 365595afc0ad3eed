// Carries all that a viewer exchanges with the source. It answers the handshake, and once the device has a key it
// sends nothing in the clear and passes on only what is proved to be the source's.
import { fromBase64Url, toBase64Url } from "../../util/bytes";
import { commitmentTo, finishAsDevice, type KeyStore, proofOf, publicKeyOf } from "../encryption/keys";
import {
  type Access,
  type Denial,
  type OtherPeer,
  SessionMessage,
  SourceHandshake,
  type ViewerHandshake,
} from "../encryption/messages";
import { type Ciphers, respond } from "../encryption/noise";
import { openFrame, presharedFor, sealFrame } from "../encryption/session";
import type { RelayLink } from "../link";
import { bodyFragments, Flag, type Frame, jsonFragment, Kind, parseJson, unpack } from "../protocol/frame";
import type { Dialect } from "../protocol/messages";
import { StreamReader } from "./stream-reader";

/** The largest state or reply that a viewer reads. */
export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
/** How long a source that is online may take to start a session, once the relay's log has arrived. */
const HANDSHAKE_TIMEOUT_MS = 15_000;

export type EncryptionProblem =
  | Denial
  /** The owner admits only verified devices, and has yet to confirm this one. */
  | "unverified"
  /** The source offers a session, and this device has no key, as when a link was cut short. */
  | "no-key"
  /** This device has a key, and the source starts no session. */
  | "no-session"
  /** A frame failed its check. */
  | "tampered";

/** Whether the browser gives this viewer nothing, so that connecting again would not help. */
export const isRefusal = (problem: EncryptionProblem | null): boolean =>
  problem !== null && problem !== "tampered" && problem !== "no-session";

export interface EncryptionStatus {
  /** How this viewer's own frames travel. It is `waiting` until that is known. */
  mode: "waiting" | "encrypted" | "plain";
  /** The number to compare with the extension's, if the device typed a code. */
  number: string | null;
  /** Whether a link has verified it, or the source says that the owner has confirmed the number. */
  isVerified: boolean;
  others: OtherPeer[];
  problem: EncryptionProblem | null;
}

export const NO_ENCRYPTION: EncryptionStatus = {
  mode: "waiting",
  number: null,
  isVerified: false,
  others: [],
  problem: null,
};

/** Whether nothing of the page crosses the relay in the clear. */
export const isPageEncrypted = ({ mode, others }: EncryptionStatus): boolean =>
  mode === "encrypted" && others.every((kind) => kind === "unverified");

export interface ViewerChannelHost {
  /** Gets each of the source's frames, opened. */
  onFrame(frame: Frame): void;
  /** Says that what the source has sent so far no longer holds, as a session has begun, ended or been admitted. */
  onRestart(): void;
  /** Says that the stream's keyframe has not come, and may have to be asked for. */
  onMissingKeyframe(): void;
  onChange(): void;
}

export class ViewerChannel {
  /** This socket's number, as the relay gave it. */
  peer = 0;
  /** The source's word on this viewer. Undefined until a session has proved it. */
  access: Access | undefined;
  #session: Ciphers | undefined;
  #stream = new StreamReader();
  /** Whether the source has sent a plain page or state to a device that has no key. */
  #isPlain = false;
  /** Whether the source has addressed this device in the clear, and so will not pair with it. */
  #isKnownPlain = false;
  #hasKey = false;
  #number: string | undefined;
  #problem: EncryptionProblem | null = null;
  #handshakeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly relay: Pick<RelayLink, "ping" | "redial" | "send" | "sendFragment">,
    private readonly keys: KeyStore | undefined,
    private readonly host: ViewerChannelHost,
    signal: AbortSignal,
  ) {
    this.#loadKeys();
    signal.addEventListener("abort", () => clearTimeout(this.#handshakeTimer));
  }

  /** Whether this device may never be plain again. */
  get hasKey(): boolean {
    return this.#hasKey;
  }

  get hasSession(): boolean {
    return this.#session !== undefined;
  }

  /** The last proved sequence number, or undefined if no stream has been announced. */
  get sequence(): number | undefined {
    return this.#stream.sequence;
  }

  get status(): EncryptionStatus {
    const { access } = this;
    return {
      mode: access ? "encrypted" : this.#isPlain && !this.#hasKey ? "plain" : "waiting",
      number: this.#number ?? null,
      isVerified: access?.isVerified ?? false,
      others: access?.others ?? [],
      problem: this.#problem ?? (access?.isAdmitted === false ? "unverified" : null),
    };
  }

  /** Starts over, for a new socket or a source that has left. */
  reset(): void {
    this.#endSession();
    this.#stream = new StreamReader();
    this.#isKnownPlain = false;
    if (isRefusal(this.#problem)) this.#problem = null;
    this.#loadKeys();
  }

  /** Notes that a source is online, and returns whether this device may talk to it. */
  expectSource(dialect: Dialect | undefined): boolean {
    if (!this.#hasKey) return true;
    if (dialect === "stock") this.#problem = "no-session";
    else this.relay.ping(() => this.#awaitSession());
    return dialect !== "stock";
  }

  ping(onPong?: () => void): void {
    this.#noticePairing();
    this.relay.ping(onPong);
  }

  /** Sends a request or a command. It is dropped while a device that has a key has no session. */
  send(kind: Kind, body: object): void {
    this.#noticePairing();
    const session = this.#session;
    if (!this.#hasKey) this.relay.send(kind, body);
    // The relay would refuse a watcher's command, and the session's count would then be wrong.
    else if (session && (kind !== Kind.Control || this.access?.scope !== "view"))
      for (const part of bodyFragments(body))
        this.relay.sendFragment(
          kind,
          sealFrame(session, { kind, sequence: 0, peer: this.peer, ...part }),
          0,
          this.peer,
        );
  }

  receive(frame: Frame): void {
    const isSealed = (frame.flags & Flag.Encrypted) !== 0;
    if (frame.flags & Flag.Handshake && !isSealed) {
      this.#onHandshake(frame);
      return;
    }
    if (!this.#hasKey && !isSealed) this.#onPlainFrame(frame);
    for (const opened of this.#open(frame, isSealed)) this.host.onFrame(opened);
  }

  #onPlainFrame(frame: Frame): void {
    // A source replies only to a device that it has admitted.
    if (frame.kind === Kind.Reply && frame.peer === this.peer)
      [this.#isKnownPlain, this.#problem] = [true, null];
    this.#isPlain = true;
    this.host.onFrame(frame);
  }

  /** Returns the frames that `frame` gives or proves. */
  #open(frame: Frame, isSealed: boolean): Frame[] {
    const session = this.#session;
    try {
      if (frame.kind === Kind.Keyframe || frame.kind === Kind.Delta)
        return this.keys && !this.#isKnownPlain ? this.#stream.push(frame) : [];
      // Plain frames for all viewers are another watcher's.
      if (!session || (!isSealed && (frame.peer === 0 || frame.kind === Kind.State))) return [];
      const opened = openFrame(session, frame);
      return opened.flags & Flag.Handshake ? this.#onMessage(opened) : [opened];
    } catch (error) {
      this.#fail(error);
      return [];
    }
  }

  #onMessage(frame: Frame): Frame[] {
    // A later version may add messages.
    const message = SessionMessage.safeParse(parseJson(unpack(frame, MAX_MESSAGE_BYTES))).data;
    if (message?.type === "access") this.#onAccess(message);
    if (message?.type === "signer") this.#stream.signer = message.key;
    if (message?.type === "checkpoint") return this.#stream.prove(message);
    if (message?.type === "state") return [{ ...frame, ...jsonFragment(message.state), kind: Kind.State }];
    if (message?.type !== "stream") return [];
    const frames = this.#stream.start(message);
    if (this.#stream.lacksKeyframe) this.host.onMissingKeyframe();
    return frames;
  }

  #onAccess(access: Access): void {
    const hasChanged = this.access !== undefined && this.access.isAdmitted !== access.isAdmitted;
    [this.access, this.#problem] = [access, null];
    clearTimeout(this.#handshakeTimer);
    if (!access.isAdmitted) this.#stream.stop();
    if (hasChanged) this.host.onRestart();
    this.host.onChange();
  }

  #onHandshake(frame: Frame): void {
    try {
      const message = SourceHandshake.parse(parseJson(unpack(frame, MAX_MESSAGE_BYTES)));
      this.#endSession();
      if (message.type === "commit") this.#onCommit(message.commitment);
      else if (message.type === "offer") this.#onOffer(message.key, message.message);
      else this.#problem = message.reason;
    } catch (error) {
      console.warn("FSB refused the source's handshake:", error);
      this.#endSession();
      this.#problem = "wrong-key";
    }
    this.host.onRestart();
    this.host.onChange();
  }

  #onCommit(commitment: string): void {
    const keys = this.keys?.load();
    // Another tab has finished this pairing, so an offer follows.
    if (keys?.kind === "encrypted" && commitmentTo(keys.sourceKey) === commitment) {
      this.#loadKeys();
      this.#awaitSession();
      return;
    }
    if (keys?.kind !== "pairing" || (keys.commitment ?? commitment) !== commitment)
      throw new Error("this device has paired already");
    // Stored first, so that a relay cannot try again for a number that suits it.
    this.keys?.save({ ...keys, commitment });
    this.#loadKeys();
    const key = publicKeyOf(keys.privateKey);
    const proof = keys.linkSecret === undefined ? undefined : proofOf(keys.linkSecret, commitment, key);
    this.#answer({ type: "key", key, proof });
  }

  #onOffer(sourceKey: string, offer: string): void {
    const stored = this.keys?.load();
    if (!stored) {
      this.#problem = "no-key";
      return;
    }
    const keys = stored.kind === "pairing" ? finishAsDevice(stored, sourceKey) : stored;
    if (keys !== stored) this.keys?.save(keys);
    this.#loadKeys();
    const { message, ...session } = respond(
      presharedFor(this.peer, keys.sharedKey, keys.sourceKey),
      fromBase64Url(offer),
    );
    this.#answer({ type: "accept", message: toBase64Url(message) });
    this.#session = session;
  }

  #answer(message: ViewerHandshake): void {
    this.relay.sendFragment(Kind.Request, jsonFragment(message, Flag.Handshake), 0, this.peer);
    this.#isKnownPlain = false;
    this.#awaitSession();
  }

  /** Reads the keys again. Another tab of this device may have taken part in the pairing. */
  #loadKeys(): void {
    const keys = this.keys?.load();
    if (keys?.kind === "encrypted") this.#number = keys.number;
    this.#hasKey ||= keys?.kind === "encrypted" || (keys?.linkSecret ?? keys?.commitment) !== undefined;
  }

  /** Stops being plain once another tab of this device has a key, whatever the relay tells this one. */
  #noticePairing(): void {
    if (this.#hasKey) return;
    this.#loadKeys();
    if (!this.#hasKey) return;
    this.#isKnownPlain = false;
    this.#awaitSession();
    this.host.onRestart();
    this.host.onChange();
  }

  /** Connects again if no session comes. The source may believe that this socket still has one. */
  #awaitSession(): void {
    clearTimeout(this.#handshakeTimer);
    if (this.access) return;
    this.#handshakeTimer = setTimeout(() => {
      if (isRefusal(this.#problem)) return;
      this.#problem = "no-session";
      this.relay.redial();
    }, HANDSHAKE_TIMEOUT_MS);
  }

  #endSession(): void {
    clearTimeout(this.#handshakeTimer);
    this.#session = this.access = undefined;
    this.#stream.stop();
  }

  #fail(error: unknown): void {
    console.warn("FSB refused a frame:", error);
    this.#endSession();
    this.#problem = "tampered";
    this.relay.redial();
    this.host.onChange();
  }
}
