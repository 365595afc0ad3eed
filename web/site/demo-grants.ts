// The demo's record of the grants that it issued, with their keys. It is in memory, and ends with the page.
import type { Api, Pairing } from "../api/client";
import {
  type GrantRecord,
  type GrantTerms,
  type KeyStore,
  keysOfLink,
  newLink,
  newLinkSecret,
  newPairingRecord,
  withLinkKey,
} from "../relay/encryption/keys";
import type { GrantRecords } from "../relay/source/admission";

export class DemoGrants implements GrantRecords {
  readonly #records = new Map<string, GrantRecord>();
  /** The secret in the link of the pairing code that is open. */
  #linkSecret: string | undefined;

  constructor(
    private readonly api: Api,
    private readonly deviceKey: string,
    private readonly terms: GrantTerms,
  ) {}

  /** Records a view-only link, and returns the keys that its viewer needs. */
  addLink(grantId: string): KeyStore {
    const { record, key } = newLink(this.terms);
    this.#records.set(grantId, record);
    return { load: () => keysOfLink(key), save: () => undefined };
  }

  /** Opens a pairing code, whose link carries a secret. */
  async pair(): Promise<Pairing> {
    const pairing = await this.api.generatePairing(this.deviceKey, this.terms.scope);
    this.#linkSecret = newLinkSecret();
    return { ...pairing, url: withLinkKey(pairing.url, this.#linkSecret) };
  }

  confirm(grantId: string): void {
    const record = this.get(grantId);
    if (record?.kind === "encrypted") this.#records.set(grantId, { ...record, isVerified: true });
  }

  get(grantId: string): GrantRecord | undefined {
    return this.#records.get(grantId);
  }

  async endPairing(grantId: string, record: GrantRecord): Promise<void> {
    if (this.get(grantId)?.kind === "pairing") this.#records.set(grantId, record);
  }

  async refresh(): Promise<void> {
    const grants = await this.api.listGrants(this.deviceKey).catch(console.warn);
    const paired = grants?.find(({ id }) => !this.#records.has(id));
    if (!paired || !this.#linkSecret) return;
    this.#records.set(paired.id, newPairingRecord(this.terms, this.#linkSecret));
    this.#linkSecret = undefined;
  }

  isStrict(): boolean {
    return false;
  }
}
