// Provider keys at rest: AES-GCM, under a key that no script can read out of this browser profile.
import { createStore, del, get, set, update } from "idb-keyval";

interface Sealed {
  iv: Uint8Array<ArrayBuffer>;
  data: ArrayBuffer;
}

const encode = (text: string) => new TextEncoder().encode(text);

export class Keys {
  readonly #store = createStore("provider-keys", "provider-keys");

  /** An empty key deletes. */
  async put(name: string, key: string): Promise<void> {
    if (!key) return del(name, this.#store);
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const data = await crypto.subtle.encrypt(
      { name: "AES-GCM", iv, additionalData: encode(name) },
      await this.#master(),
      encode(key),
    );
    await set(name, { iv, data } satisfies Sealed, this.#store);
  }

  async get(name: string): Promise<string> {
    const sealed = await get<Sealed>(name, this.#store);
    if (!sealed) return "";
    return new TextDecoder().decode(
      await crypto.subtle.decrypt(
        { name: "AES-GCM", iv: sealed.iv, additionalData: encode(name) },
        await this.#master(),
        sealed.data,
      ),
    );
  }

  async #master(): Promise<CryptoKey> {
    let master = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, [
      "encrypt",
      "decrypt",
    ]);
    const keep = (held?: CryptoKey) => {
      master = held ?? master;
      return master;
    };
    await update<CryptoKey>("", keep, this.#store);
    return master;
  }
}
