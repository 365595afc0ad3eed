// The handshake Noise_KNpsk0_25519_ChaChaPoly_SHA256, with empty payloads (https://noiseprotocol.org/noise.html).
//
//   -> s
//   ...
//   -> psk, e
//   <- e, ee, se
import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";

const PROTOCOL_NAME = "Noise_KNpsk0_25519_ChaChaPoly_SHA256";
const KEY_BYTES = 32;
const EMPTY = new Uint8Array();

/** An AEAD whose nonce counts its messages, so they open only in the order in which they were sealed. */
export class CipherState {
  #count = 0n;

  constructor(private readonly key: Uint8Array) {}

  seal(associatedData: Uint8Array, plaintext: Uint8Array): Uint8Array {
    return this.#next(associatedData).encrypt(plaintext);
  }

  /** Throws unless this is the next message, unaltered. */
  open(associatedData: Uint8Array, ciphertext: Uint8Array): Uint8Array {
    return this.#next(associatedData).decrypt(ciphertext);
  }

  #next(associatedData: Uint8Array): ReturnType<typeof chacha20poly1305> {
    const nonce = new Uint8Array(12);
    new DataView(nonce.buffer).setBigUint64(4, this.#count++, true);
    return chacha20poly1305(this.key, nonce, associatedData);
  }
}

export interface Ciphers {
  sending: CipherState;
  receiving: CipherState;
}

/** What both ends know before the handshake. */
export interface Preshared {
  prologue: Uint8Array;
  sharedKey: Uint8Array;
  initiatorKey: Uint8Array;
}

class SymmetricState {
  #hash: Uint8Array = sha256(utf8ToBytes(PROTOCOL_NAME));
  #chainingKey = this.#hash;
  #cipher: CipherState;

  constructor({ prologue, sharedKey, initiatorKey }: Preshared) {
    this.#mixHash(prologue);
    this.#mixHash(initiatorKey);
    const [chainingKey, hashed, key] = this.#derive(sharedKey);
    [this.#chainingKey, this.#cipher] = [chainingKey, new CipherState(key)];
    this.#mixHash(hashed);
  }

  /** Writes a message: an ephemeral key, and the tag that follows the Diffie-Hellman results. */
  write(ephemeralPrivateKey: Uint8Array, ...secrets: Uint8Array[]): Uint8Array {
    const ephemeral = x25519.getPublicKey(ephemeralPrivateKey);
    this.#mixTokens(ephemeral, secrets);
    const tag = this.#cipher.seal(this.#hash, EMPTY);
    this.#mixHash(tag);
    return concatBytes(ephemeral, tag);
  }

  /** Reads a message. Throws unless its sender has the same keys. */
  read(message: Uint8Array, ...secrets: Uint8Array[]): void {
    const tag = message.subarray(KEY_BYTES);
    this.#mixTokens(ephemeralOf(message), secrets);
    this.#cipher.open(this.#hash, tag);
    this.#mixHash(tag);
  }

  split(): [initiators: CipherState, responders: CipherState] {
    const [first, second] = this.#derive(EMPTY);
    return [new CipherState(first), new CipherState(second)];
  }

  #mixTokens(ephemeral: Uint8Array, secrets: Uint8Array[]): void {
    this.#mixHash(ephemeral);
    for (const input of [ephemeral, ...secrets]) {
      const [chainingKey, key] = this.#derive(input);
      [this.#chainingKey, this.#cipher] = [chainingKey, new CipherState(key)];
    }
  }

  #mixHash(data: Uint8Array): void {
    this.#hash = sha256(concatBytes(this.#hash, data));
  }

  #derive(input: Uint8Array): [Uint8Array, Uint8Array, Uint8Array] {
    const output = hkdf(sha256, input, this.#chainingKey, EMPTY, 3 * KEY_BYTES);
    return [output.slice(0, KEY_BYTES), output.slice(KEY_BYTES, 2 * KEY_BYTES), output.slice(2 * KEY_BYTES)];
  }
}

const ephemeralOf = (message: Uint8Array): Uint8Array => message.subarray(0, KEY_BYTES);

export interface Initiator {
  message: Uint8Array;
  /** Takes the responder's message. Throws if it is not genuine, and may then be given another. */
  finish(reply: Uint8Array): Ciphers;
}

export function initiate(preshared: Preshared, privateKey: Uint8Array): Initiator {
  const ephemeral = randomBytes(KEY_BYTES);
  const message = new SymmetricState(preshared).write(ephemeral);
  return {
    message,
    finish(reply) {
      const state = new SymmetricState(preshared);
      state.read(message);
      const secretOf = (own: Uint8Array) => x25519.getSharedSecret(own, ephemeralOf(reply));
      state.read(reply, secretOf(ephemeral), secretOf(privateKey));
      const [sending, receiving] = state.split();
      return { sending, receiving };
    },
  };
}

/** Answers an initiator. Only the first message that `receiving` opens proves who that is. */
export function respond(preshared: Preshared, message: Uint8Array): Ciphers & { message: Uint8Array } {
  const [state, ephemeral] = [new SymmetricState(preshared), randomBytes(KEY_BYTES)];
  state.read(message);
  const secretOf = (theirs: Uint8Array) => x25519.getSharedSecret(ephemeral, theirs);
  const reply = state.write(ephemeral, secretOf(ephemeralOf(message)), secretOf(preshared.initiatorKey));
  const [receiving, sending] = state.split();
  return { message: reply, sending, receiving };
}
