// Carries all that the source sends to watchers. It seals each frame for the encrypted ones, and sends it in the
// clear only if an admitted plain watcher may see it.
import { ed25519 } from "@noble/curves/ed25519.js";
import { toBase64Url } from "../../util/bytes";
import type { OtherPeer, SessionMessage } from "../encryption/messages";
import { sealFrame } from "../encryption/session";
import { MAX_TAGS, StreamSealer } from "../encryption/stream";
import type { FrameSender } from "../link";
import { bodyFragments, Flag, type Fragment, type Frame, Kind } from "../protocol/frame";
import type { Dialect, SourceState, Watcher } from "../protocol/messages";
import { Admission, type GrantRecords, type Peer, type Session } from "./admission";

interface ChannelHost {
  /** Gets the admitted watchers, whenever they change. */
  onWatchers(watchers: Watcher[]): void;
  /** Asks for a keyframe, because the stream needs a new key, or has become plain or stopped being so. */
  onStreamEnd(): void;
  /** Asks for an empty page, because the relay keeps a plain one for watchers that are not admitted. */
  onPlainPageLeft(dialect: Dialect): void;
}

interface Stream {
  sealer: StreamSealer;
  /** The peer with a help link who may see it. */
  linkHolder: Peer | undefined;
  /** The grants that were given its key. */
  grantIds: Set<string | null>;
}

const EMPTY_STATE: SourceState = { status: "loading", url: "", title: "" };

type EncryptedPeer = Peer & { session: Session };

const isEncrypted = (peer: Peer): peer is EncryptedPeer => peer.session !== undefined;
const isPlainNative = (peer: Peer): boolean => !peer.session && peer.watcher.dialect === "native";
const isStock = (peer: Peer): boolean => peer.watcher.dialect === "stock";
/** The number by which a header names a help link's holder. It is 0 if there is none, or it has left. */
const numberIn = (audience: Peer[], linkHolder: Peer | undefined): number =>
  audience.find((peer) => peer === linkHolder)?.watcher.peer ?? 0;

export class SourceChannel implements FrameSender {
  readonly #admission: Admission;
  #watchersJson = "[]";
  #stream: Stream | undefined;
  #state: { body: object; linkHolder: Peer | undefined } | undefined;
  #signer: { secretKey: Uint8Array; publicKey: Uint8Array } | undefined;
  #isAgentInUse = false;
  /** The relay keeps the last plain state, and gives it to whoever joins. */
  #hasPlainState = false;
  #hasStockPage = false;
  /** What each session was last told, by the type of message. */
  readonly #told = new WeakMap<Session, Partial<Record<SessionMessage["type"], unknown>>>();

  constructor(
    private readonly relay: FrameSender,
    records: GrantRecords,
    private readonly host: ChannelHost,
    signal: AbortSignal,
  ) {
    this.#admission = new Admission(relay, records, () => this.#update(), signal);
  }

  /** Takes the watchers as the relay lists them. */
  setListed(watchers: Watcher[]): void {
    this.#admission.setListed(watchers);
  }

  /** Call it when the record of grants has changed. */
  review(): void {
    this.#admission.review();
  }

  /** Says whether a remote agent is calling, whose results the relay reads. */
  setAgentInUse(isInUse: boolean): void {
    this.#isAgentInUse = isInUse;
    this.#sendAccess();
  }

  /** Takes a watcher's frame. Returns it, opened, if it is an admitted watcher's request or command. */
  receive(frame: Frame): Frame | undefined {
    return this.#admission.receive(frame);
  }

  /** Puts off a plain frame until its sender is admitted or refused. Returns false if that is known. */
  hold(peer: number, retry: () => void): boolean {
    return this.#admission.hold(peer, retry);
  }

  /** The peer that has this number now. */
  peerOf(number: number): Peer | undefined {
    return this.#admission.get(number);
  }

  /** The admitted peers that get a frame for all viewers. Of those with a help link, that is only `linkHolder`. */
  audience(linkHolder?: Peer): Peer[] {
    return this.#admission.peers.filter(
      (peer) => peer.isAdmitted && (peer.watcher.scope !== "help" || peer === linkHolder),
    );
  }

  /** Whether a peer's commands may come in the clear. */
  isPlain(peer: number): boolean {
    const sender = this.#admission.get(peer);
    return sender !== undefined && !sender.session && this.#admission.mayCommand(sender);
  }

  ping(onPong?: () => void): void {
    this.relay.ping(onPong);
  }

  /** Sends a text frame to the stock viewers, if any is admitted. */
  sendText(text: string): void {
    if (!this.audience().some(isStock)) return;
    this.#hasStockPage = true;
    this.relay.sendText(text);
  }

  send(kind: Kind, body: object, peer = 0): void {
    for (const part of bodyFragments(body)) this.sendFragment(kind, part, 0, peer);
  }

  /** Sends a reply or a part of a file to one peer, or with 0 to all viewers. */
  sendFragment(kind: Kind, part: Fragment, sequence: number, peer = 0): void {
    const frame = { kind, sequence, peer, ...part };
    const addressees = peer
      ? [this.#admission.get(peer) ?? []].flat().filter((one) => one.isAdmitted)
      : this.audience();
    for (const one of addressees.filter(isEncrypted)) this.#sendSealed(one, frame);
    if (addressees.some(isPlainNative)) this.#write(frame);
  }

  /** Sends the source's state, now and to each session that starts later. */
  sendState(body: object, linkHolder: Peer | undefined): void {
    this.#state = { body, linkHolder };
    this.#sendSealedState();
    const audience = this.audience(linkHolder);
    if (!audience.some(isPlainNative)) return;
    this.#hasPlainState = true;
    this.relay.send(Kind.State, body, numberIn(audience, linkHolder));
  }

  /** Sends a part of a keyframe or delta. A keyframe starts a stream, which `linkHolder` may see too. */
  sendToStream(kind: Kind, part: Fragment, sequence: number, linkHolder: Peer | undefined): void {
    if (kind === Kind.Keyframe) this.#startStream(sequence, linkHolder);
    if (!this.#stream) return;
    const { sealer } = this.#stream;
    const audience = this.audience(this.#stream.linkHolder);
    const viewers = audience.filter(isEncrypted);
    const prover =
      viewers.length > MAX_TAGS && !sealer.isPlain
        ? { signingKey: this.#announceSigner(viewers) }
        : { tagKeys: viewers.map(({ session }) => session.tagKey) };
    this.#write(sealer.seal({ kind, sequence, peer: numberIn(audience, linkHolder), ...part }, prover));
    const checkpoint = sealer.isPlain && !(part.flags & Flag.More) && viewers.length > 0 && sealer.checkpoint;
    if (checkpoint)
      for (const viewer of viewers) this.#sendMessage(viewer, { type: "checkpoint", ...checkpoint });
  }

  #update(): void {
    const watchers = this.#admission.peers
      .filter(({ isAdmitted }) => isAdmitted)
      .map(({ watcher }) => watcher);
    const hasNative = watchers.some(({ dialect }) => dialect === "native");
    const isStreamOver = this.#stream !== undefined && !(hasNative && this.#mayGoOn(this.#stream));
    this.#clearPlainCopies(hasNative);
    if (isStreamOver) this.#stream = undefined;
    if (watchers.length === 0) this.#state = undefined;
    this.#sendAccess();
    this.#sendSealedState();
    this.#sendStreamInfo();
    const [before, json] = [this.#watchersJson, JSON.stringify(watchers)];
    this.#watchersJson = json;
    if (json !== before) this.host.onWatchers(watchers);
    if (isStreamOver && hasNative && !this.#stream) this.host.onStreamEnd();
  }

  /** Replaces what the relay keeps in the clear, once no admitted watcher needs it. */
  #clearPlainCopies(hasNative: boolean): void {
    const { peers } = this.#admission;
    const admitted = peers.filter(({ isAdmitted }) => isAdmitted);
    if (this.#hasPlainState && !admitted.some(isPlainNative)) {
      this.#hasPlainState = false;
      this.relay.send(Kind.State, EMPTY_STATE);
    }
    // The relay drops a log by itself when the last socket of its dialect closes.
    if (this.#stream?.sealer.isPlain && !hasNative && !peers.every(isStock))
      this.host.onPlainPageLeft("native");
    if (this.#hasStockPage && !admitted.some(isStock)) {
      this.#hasStockPage = false;
      if (peers.some(isStock)) this.host.onPlainPageLeft("stock");
    }
  }

  #mayGoOn({ sealer, linkHolder, grantIds }: Stream): boolean {
    const isPlain = this.audience(linkHolder).some(isPlainNative);
    return (
      sealer.isPlain === isPlain && (isPlain || [...grantIds].every((id) => this.#admission.isValid(id)))
    );
  }

  #startStream(keyframe: number, linkHolder: Peer | undefined): void {
    const sealer = new StreamSealer(keyframe, this.audience(linkHolder).some(isPlainNative));
    this.#stream = { sealer, linkHolder, grantIds: new Set() };
    this.#sendStreamInfo();
  }

  #announceSigner(viewers: EncryptedPeer[]): Uint8Array {
    this.#signer ??= ed25519.keygen();
    const { publicKey, secretKey } = this.#signer;
    for (const viewer of viewers)
      this.#tell(viewer, "signer", publicKey, () => ({ key: toBase64Url(publicKey) }));
    return secretKey;
  }

  #sendAccess(): void {
    const admitted = this.#admission.peers.filter(({ isAdmitted }) => isAdmitted);
    const kindOf = ({ session, watcher }: Peer): OtherPeer | [] =>
      session ? (session.isVerified ? [] : "unverified") : watcher.dialect === "stock" ? "stock" : "plain";
    const kinds = [...admitted.flatMap(kindOf), ...(this.#isAgentInUse ? (["agent"] as const) : [])];
    const unverifiedGrants = new Set(
      admitted.filter((one) => kindOf(one) === "unverified").map(({ watcher }) => watcher.grantId),
    );
    const distinct = [...new Set(kinds)].sort();
    for (const peer of this.#admission.peers.filter(isEncrypted)) {
      const { isAdmitted, session, watcher } = peer;
      const isOnlyUnverified = !session.isVerified && unverifiedGrants.size === 1;
      const others = isAdmitted ? distinct.filter((kind) => kind !== "unverified" || !isOnlyUnverified) : [];
      const access = { scope: watcher.scope, isVerified: session.isVerified, isAdmitted, others };
      // What it was told is void once it is no longer admitted.
      if (!isAdmitted) this.#told.set(session, { access: this.#told.get(session)?.access });
      this.#tell(peer, "access", JSON.stringify(access), () => access);
    }
  }

  #sendSealedState(): void {
    const state = this.#state;
    for (const peer of state ? this.audience(state.linkHolder).filter(isEncrypted) : [])
      this.#tell(peer, "state", state, () => ({ state: state?.body }));
  }

  #sendStreamInfo(): void {
    const stream = this.#stream;
    if (stream)
      for (const peer of this.audience(stream.linkHolder).filter(isEncrypted)) {
        stream.grantIds.add(peer.watcher.grantId);
        this.#tell(peer, "stream", stream, () => stream.sealer.infoFor(peer.session.tagKey));
      }
    const listed = this.#admission.peers.map(({ watcher }) => watcher.grantId);
    this.#admission.watchExpiry([...listed, ...(stream?.grantIds ?? [])]);
  }

  /** Sends a message, unless the session's last one of that type was about the same `subject`. */
  #tell<Type extends SessionMessage["type"]>(
    peer: EncryptedPeer,
    type: Type,
    subject: unknown,
    fields: () => Omit<Extract<SessionMessage, { type: Type }>, "type">,
  ): void {
    const told = this.#told.get(peer.session) ?? {};
    if (told[type] === subject) return;
    this.#told.set(peer.session, { ...told, [type]: subject });
    this.#sendMessage(peer, { type, ...fields() });
  }

  #sendMessage(peer: EncryptedPeer, message: object): void {
    for (const { flags, body } of bodyFragments(message))
      this.#sendSealed(peer, { kind: Kind.Reply, flags: flags | Flag.Handshake, sequence: 0, peer: 0, body });
  }

  #sendSealed({ session, watcher }: EncryptedPeer, frame: Frame): void {
    this.#write(sealFrame(session, { ...frame, peer: watcher.peer }));
  }

  #write(frame: Frame): void {
    this.relay.sendFragment(frame.kind as Kind, frame, frame.sequence, frame.peer);
  }
}
