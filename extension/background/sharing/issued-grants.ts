// This browser's own record of the grants that it issued, with their scopes and keys. Only these are admitted,
// whatever the server lists. It is in IndexedDB, which content scripts cannot open.
import { signal } from "@preact/signals-core";
import { get, set } from "idb-keyval";
import * as z from "zod/mini";
import type { Grant, Pairing } from "../../../web/api/client";
import {
  GrantRecord,
  type GrantTerms,
  linkKeyOf,
  newPairingRecord,
} from "../../../web/relay/encryption/keys";
import type { Scope } from "../../../web/relay/protocol/messages";

/** A paired device's grant lasts no longer than this, whatever the server says. */
const MAX_PAIRED_SECONDS = 30 * 86_400;

type Records = Record<string, GrantRecord>;
const StoredRecords = z.record(z.string(), z.catch(z.optional(GrantRecord), undefined));

/** What the server last listed under a device key. */
interface Listing {
  server: string;
  key: string;
  refused: boolean;
  grants: Grant[];
  pairing: Pairing | null;
}

const storageKey = (server: string) => `grants ${server}`;
const has = ({ grants }: Listing, grantId: string): boolean => grants.some(({ id }) => id === grantId);

export const termsOf = (scope: Scope, ttlSeconds: number): GrantTerms => ({
  scope,
  expiresAt: Date.now() + ttlSeconds * 1000,
});

export class IssuedGrants {
  /** By server, for those that have been loaded. */
  readonly #records = signal<Record<string, Records>>({});

  /** A signal's read, so that an effect runs again when the record changes. */
  get(server: string, grantId: string): GrantRecord | undefined {
    const records = this.#records.value[server] ?? {};
    return Object.hasOwn(records, grantId) ? records[grantId] : undefined;
  }

  /** Loads a server's record. If there is none yet, it adopts the grants that an earlier version had listed. */
  load({ server, grants }: Listing): Promise<void> {
    const adopt = ({ id, scope, expiresAt }: Grant) => [
      id,
      { kind: "plain", scope, expiresAt: Date.parse(expiresAt) },
    ];
    return this.#change(server, (records) => records, Object.fromEntries(grants.map(adopt)));
  }

  /** Records a new grant. A server cannot replace a record by using its id again. */
  add(server: string, grantId: string, record: GrantRecord): Promise<void> {
    return this.#change(server, (records) => ({ [grantId]: record, ...records }));
  }

  /** Replaces a grant's record with what `next` gives, if it has one. */
  update(server: string, grantId: string, next: (record: GrantRecord) => GrantRecord): Promise<void> {
    return this.#change(server, (records) =>
      Object.fromEntries(Object.entries(records).map(([id, one]) => [id, id === grantId ? next(one) : one])),
    );
  }

  remove(server: string, grantIds: string[]): Promise<void> {
    return this.#change(server, (records) =>
      Object.fromEntries(Object.entries(records).filter(([id]) => !grantIds.includes(id))),
    );
  }

  /** Drops the grants that have ended, and records the one that an open pairing has made. */
  reconcile(before: Listing | undefined, now: Listing): Promise<void> {
    // A server that refuses the key, or another account's list, says nothing of these grants.
    const earlier = before?.key === now.key && !now.refused ? before : undefined;
    return this.#change(now.server, (records) => {
      const hasEnded = (id: string) => earlier !== undefined && has(earlier, id) && !has(now, id);
      const kept = Object.entries(records).filter(
        ([id, { expiresAt }]) => expiresAt > Date.now() && !hasEnded(id),
      );
      const pairing = earlier?.pairing;
      const linkSecret = linkKeyOf(pairing?.url ?? "");
      // The worker may have stopped between recording the pairing's grant and closing the pairing.
      const isUsed = kept.some(
        ([, one]) => linkSecret && one.kind === "pairing" && one.linkSecret === linkSecret,
      );
      const paired =
        pairing &&
        !isUsed &&
        now.grants.find(
          ({ id, scope }) => scope === pairing.scope && !has(earlier, id) && !Object.hasOwn(records, id),
        );
      if (paired) {
        const seconds = (Date.parse(paired.expiresAt) - Date.parse(paired.createdAt)) / 1000 || 0;
        const terms = termsOf(pairing.scope, Math.min(seconds, MAX_PAIRED_SECONDS));
        kept.push([paired.id, newPairingRecord(terms, linkSecret)]);
      }
      return Object.fromEntries(kept);
    });
  }

  /** Stores a change before it takes effect. It has a lock of its own, so that a slow server cannot delay it. */
  async #change(server: string, change: (records: Records) => Records, initial: Records = {}): Promise<void> {
    await navigator.locks.request("issued-grants", async () => {
      const loaded = this.#records.peek()[server];
      const stored = loaded ?? (await read(server));
      const next = change(stored ?? initial);
      const hasChanged = JSON.stringify(next) !== JSON.stringify(stored);
      if (hasChanged) await set(storageKey(server), next);
      if (hasChanged || !loaded) this.#records.value = { ...this.#records.peek(), [server]: next };
    });
  }
}

/** Reads a server's record without its damaged entries. It is undefined only if none was ever stored. */
async function read(server: string): Promise<Records | undefined> {
  const stored: unknown = await get(storageKey(server));
  const entries = Object.entries(StoredRecords.safeParse(stored).data ?? {}).filter(([, record]) => record);
  return stored === undefined ? undefined : (Object.fromEntries(entries) as Records);
}
