// Learns which secrets agents type, and saves the list so that a restarted worker still removes them.
import { batch } from "@preact/signals-core";
import * as z from "zod/mini";
import {
  describeSecret,
  type TypedSecret,
  typedSecrets,
  unfinishedSecret,
} from "../../../shared/typed-secrets";
import type { DispatchParts, FinishedCall } from "../../dispatch/dispatcher";
import { loadKey } from "../../platform/key-store";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import type { RunView } from "../autopilot/run";
import { Sealed, seal, unseal } from "../vault/cipher";
import { typedSecretsOf } from "./sanitize";
import { MAX_STRING_CHARS } from "./session";

const STORAGE_KEY = "typed-secrets";
/** Past either of these, the secret that was typed longest ago is forgotten. */
const MAX_SECRETS = 200;
const MAX_TOTAL_CHARS = 200_000;
/** How many of the user's latest answers are searched for a secret. */
const MAX_ANSWERS = 10;
/** Fewer keys than this are a correction, not a secret. */
const MIN_KEYS = 3;

interface Saved {
  secrets: readonly TypedSecret[];
  unfinished?: TypedSecret | undefined;
}

const isSame = (a: TypedSecret, b: TypedSecret): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Keeps the latest secrets that are within the limits. */
function latestOf(secrets: TypedSecret[]): TypedSecret[] {
  let charsLeft = MAX_TOTAL_CHARS;
  const fitting = secrets.toReversed().filter(({ value }) => {
    charsLeft -= value.length;
    return charsLeft >= 0;
  });
  return fitting.slice(0, MAX_SECRETS).reverse();
}

/** Keeps `typedSecrets`. The list is encrypted in session storage, so it goes when the browser closes. */
export class TypedSecretTracker {
  /** Told when `typedSecrets` has a new secret, to remove it from what is already stored. */
  readonly listeners = new Set<() => void>();
  #answers: string[] = [];
  /** The keys of `unfinishedSecret`, with any space at their end. */
  #keys = unfinishedSecret.peek()?.value ?? "";

  /** Restores the list. Nothing may be sent to viewers before it has. */
  static async load(): Promise<TypedSecretTracker> {
    const stored = await loadStored("session", STORAGE_KEY, withDefault(z.nullable(Sealed), null));
    const saved =
      stored.value && (await unseal<Saved>(await loadKey("filledSecrets"), STORAGE_KEY, stored.value));
    typedSecrets.value = saved?.secrets ?? [];
    unfinishedSecret.value = saved?.unfinished;
    return new TypedSecretTracker(stored);
  }

  private constructor(private readonly stored: Stored<Sealed | null>) {}

  /** Starts learning from calls. It must be the first listener, so that the others find the secret known. */
  watch({ dispatcher }: DispatchParts<"dispatcher">, currentRun: () => RunView | undefined): void {
    dispatcher.listeners.add((call) => this.#record(call, currentRun()));
  }

  #record(call: FinishedCall, run: RunView | undefined): void {
    const { tool, args, result, step } = call;
    if (tool.returnsUserInput && typeof result.answer === "string")
      this.#answers = [...this.#answers, result.answer].slice(-MAX_ANSWERS);
    const typed = typedSecretsOf(call);
    if (typed.length === 0 && (!this.#keys || (tool.effect === "read" && !tool.endsTask))) return;
    if (tool.typesKeyName && args.key === "Backspace") {
      this.#keys = [...this.#keys].slice(0, -1).join("");
      return;
    }

    const messages = run?.messages?.map(({ text }) => text) ?? [];
    const given = [run?.task ?? "", ...messages, ...this.#answers, step.reason];
    // A key, or the character for one box of a code, is a part of a secret.
    const keys = typed.filter((text) => [...text].length === 1);
    const whole = typed.filter((text) => !keys.includes(text));
    if (keys.length === 0 && this.#keys.length >= MIN_KEYS) whole.push(this.#keys);
    this.#keys = keys.length > 0 ? this.#keys + keys.join("") : "";
    const added = [
      // A longer one is in no stored text whole, and would push out all the others.
      ...whole.filter(({ length }) => length <= MAX_STRING_CHARS).map((text) => describeSecret(text, given)),
      ...keys.map((key) => describeSecret(key, [step.reason], true)).filter((key) => key.contexts?.length),
    ];
    const others = typedSecrets.peek().filter((known) => !added.some((one) => isSame(one, known)));
    const hasNew = others.length + added.length > typedSecrets.peek().length;
    batch(() => {
      typedSecrets.value = latestOf([...others, ...added]);
      unfinishedSecret.value = this.#keys.length >= MIN_KEYS ? describeSecret(this.#keys, given) : undefined;
    });
    navigator.locks.request(STORAGE_KEY, () => this.#save()).catch(console.warn);
    if (hasNew) for (const listener of this.listeners) listener();
  }

  async #save(): Promise<void> {
    const saved: Saved = { secrets: typedSecrets.peek(), unfinished: unfinishedSecret.peek() };
    await this.stored.save(await seal(await loadKey("filledSecrets"), STORAGE_KEY, saved));
  }
}
