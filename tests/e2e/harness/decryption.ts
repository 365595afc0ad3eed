// Opens the sealed frames that a viewer's browser receives, with the keys of that device.
import { randomBytes } from "node:crypto";
import type { Page } from "@playwright/test";
import { STORAGE_KEY } from "../../../web/dashboard/paired-browsers";
import {
  commitmentTo,
  type DeviceKeys,
  finishAsDevice,
  keysOfLink,
  linkKeyOf,
} from "../../../web/relay/encryption/keys";
import { CipherState, type Ciphers, respond } from "../../../web/relay/encryption/noise";
import { openFrame, presharedFor } from "../../../web/relay/encryption/session";
import { encodeHeader, Flag, type Frame, Kind, parseJson, unpack } from "../../../web/relay/protocol/frame";
import { attempt } from "../../../web/util/attempt";
import { fromBase64Url } from "../../../web/util/bytes";

const REPORT = "fsb-test-keys ";

/** Runs in the page. It fixes the keys that the page draws, and reports its others as each socket opens. */
function revealKeys({ secret, report, storageKey }): void {
  const draw = crypto.getRandomValues.bind(crypto);
  crypto.getRandomValues = (array) => {
    if (array.byteLength !== secret.length) return draw(array);
    array.set(secret);
    return array;
  };
  window.WebSocket = new Proxy(WebSocket, {
    construct(Real, args) {
      console.debug(report + JSON.stringify([location.href, localStorage.getItem(storageKey)]));
      return new Real(...args);
    },
  });
}

/** What one device knows. Make it before the page loads. */
export class Device {
  readonly #secret = randomBytes(32);
  readonly #grants: DeviceKeys[] = [];

  constructor(page: Page) {
    void page.addInitScript(revealKeys, {
      secret: [...this.#secret],
      report: REPORT,
      storageKey: STORAGE_KEY,
    });
    page.on("console", (message) => {
      if (!message.text().startsWith(REPORT)) return;
      const [address, stored] = JSON.parse(message.text().slice(REPORT.length));
      const paired = JSON.parse(stored ?? "[]").map(({ keys }) => keys);
      this.#grants.unshift(...[keysOfLink(linkKeyOf(address) ?? ""), ...paired].filter(Boolean));
    });
  }

  /** The session that the page makes of an offer, if the offer is for one of its grants. */
  answer(peer: number, { key, message }): Ciphers | undefined {
    const draw = crypto.getRandomValues;
    crypto.getRandomValues = (array) =>
      array.byteLength === this.#secret.length ? new Uint8Array(this.#secret) : draw.call(crypto, array);
    const sessions = this.#grants.map((grant) =>
      attempt(() => {
        const { sharedKey, sourceKey } =
          grant.kind === "pairing" ? finishAsDevice({ ...grant, commitment: commitmentTo(key) }, key) : grant;
        return respond(presharedFor(peer, sharedKey, sourceKey), fromBase64Url(message));
      }),
    );
    crypto.getRandomValues = draw;
    return sessions.find(Boolean);
  }
}

export const isStreamFrame = ({ kind }: Frame): boolean => kind === Kind.Keyframe || kind === Kind.Delta;

/** Opens one socket's frames. Unlike a viewer, it reads all that it has a key for, proved or not. */
export class Decrypter {
  /** How many sealed frames that were meant for this device have come and are not open. */
  unopened = 0;
  #isRefused = false;
  #hasStreamKey = false;
  #session: Ciphers | undefined;
  #stream: CipherState | undefined;
  /** The last keyframe and its deltas, until their key is known. */
  #waiting: Frame[] = [];

  /** It adds to `streamKeys` those that its sessions bring. */
  constructor(
    private readonly device: Device,
    private readonly streamKeys: Set<string>,
  ) {}

  /** Takes a frame, and returns those that can now be read. */
  push(frame: Frame): Frame[] {
    if (!(frame.flags & Flag.Encrypted)) {
      const message = frame.flags & Flag.Handshake ? parseJson(unpack(frame)) : undefined;
      if (message?.type === "offer") this.#session = this.device.answer(frame.peer, message);
      if (message) this.#isRefused = message.type === "refused";
      return message ? [] : [frame];
    }
    // The relay also passes on streams that began after a refusal, or ended before the handshake did.
    if (this.#isRefused) return [];
    if (frame.kind === Kind.Keyframe && !this.#hasStreamKey) this.unopened -= this.#waiting.length;
    this.unopened++;
    if (frame.kind === Kind.Keyframe) [this.#stream, this.#waiting] = [undefined, []];
    if (isStreamFrame(frame)) this.#waiting.push(frame);
    const opened = [...(isStreamFrame(frame) ? [] : this.#openInSession(frame)), ...this.#openWaiting()];
    this.unopened -= opened.length;
    return opened;
  }

  #openInSession(frame: Frame): Frame[] {
    const opened = attempt(() => openFrame(this.#session, frame));
    const message = opened?.flags & Flag.Handshake ? parseJson(unpack(opened)) : undefined;
    if (message?.type === "stream" && message.key) this.streamKeys.add(message.key);
    if (message?.type === "stream" && !this.#hasStreamKey) {
      if (!message.checkpoint) this.unopened -= this.#waiting.splice(0).length;
      this.#hasStreamKey = true;
    }
    return opened ? [opened] : [];
  }

  #openWaiting(): Frame[] {
    const [keyframe] = this.#waiting;
    const cipherOf = (key: string) => new CipherState(fromBase64Url(key));
    if (!this.#stream && keyframe) {
      const key = [...this.streamKeys].findLast((key) => openInStream(cipherOf(key), keyframe));
      this.#stream = key ? cipherOf(key) : undefined;
    }
    return this.#stream
      ? this.#waiting.splice(0).flatMap((one) => openInStream(this.#stream, one) ?? [])
      : [];
  }
}

function openInStream(cipher: CipherState, frame: Frame): Frame | undefined {
  const tags = frame.body.at(-1);
  const proofBytes = 1 + (tags === 255 ? 64 : 8 * tags);
  const body = attempt(() => cipher.open(encodeHeader(frame), frame.body.subarray(0, -proofBytes)));
  return body && { ...frame, flags: frame.flags & ~Flag.Encrypted, body };
}
