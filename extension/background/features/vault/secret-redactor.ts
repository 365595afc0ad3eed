// Takes the secrets that were filled into pages out of tool results and the mirror, until the browser closes.
import { createStore, get, set } from "idb-keyval";
import * as z from "zod/mini";
import { type Batch, CLOSE, Op } from "../../../../web/mirror/protocol/ops";
import { filled, mapStrings } from "../../../shared/redact";
import type { Result } from "../../dispatch/tool";
import { or, type Stored, stored } from "../../platform/stored";
import { importKey, newKey, Sealed, seal, unseal } from "./cipher";

const NAME = "vault-filled";

const hideIn = <T>(value: T): T =>
  mapStrings(value, (text, name) => (name === "image_data" ? text : filled.hide(text)));

export const censorResult = (result: Result): Result => (filled.list.length > 0 ? hideIn(result) : result);

/** Done here and not by the recorder, since a page that comes later may repeat a secret too. */
export function censorBatch(batch: Batch): Batch {
  if (filled.list.length === 0) return batch;
  const [stream, ...ops] = batch;
  const textsOf = (op: Op): string[] => {
    if (op[0] === Op.Add) return op[4].filter((token) => typeof token === "string");
    return op[0] === Op.Text ? [op[2]] : [];
  };
  const texts = filled.hideAcross(ops.flatMap(textsOf)).values();
  const nextText = () => texts.next().value ?? "";
  const censor = (op: Op): Op => {
    if (op[0] === Op.Text) return [op[0], op[1], nextText()];
    if (op[0] === Op.Attribute) return [op[0], op[1], op[2], hideIn(op[3])];
    if (op[0] !== Op.Add) return op[0] === Op.Asset ? op : hideIn(op);
    // An element is its name, then attribute names and values in turn. A viewer would refuse a changed name.
    const tokens = op[4].map((token) => {
      if (typeof token === "string") return nextText();
      return token === CLOSE
        ? token
        : token.map((part, at) => (at > 0 && at % 2 === 0 ? filled.hide(part) : part));
    });
    return [op[0], op[1], op[2], op[3], tokens];
  };
  return [stream, ...ops.map(censor)];
}

/** A page keeps a secret after the vault locks, so the list has a key of its own, which cannot be exported. */
async function listKey(): Promise<CryptoKey> {
  const store = createStore(NAME, NAME);
  const held = await get<CryptoKey>("key", store);
  if (held) return held;
  const key = await importKey(newKey());
  await set("key", key, store);
  return key;
}

/** Keeps the list of filled secrets across restarts of the worker. */
export class Censor {
  static async load(): Promise<Censor> {
    const saved = await stored("session", NAME, or(z.nullable(Sealed), null));
    if (saved.value) filled.add((await unseal<string[]>(await listKey(), NAME, saved.value)) ?? []);
    return new Censor(saved);
  }

  private constructor(readonly saved: Stored<Sealed | null>) {}

  /** Resolves once a restarted worker would know them too. Callers hold the write queue. */
  async learn(secrets: string[]): Promise<void> {
    filled.add(secrets);
    await this.saved.save(await seal(await listKey(), NAME, filled.list));
  }
}
