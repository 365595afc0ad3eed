// Plays a task as a client's model would have to: it knows a page only from the text that the tools return.
import { countTokens } from "gpt-tokenizer";
import type { Agent } from "../../tests/e2e/harness";
import type { Call, Control, Dialect, Gesture, Offset } from "./dialects";

/** A control's name, or a pattern for `role "name"`. With `near`, its row or line must have that text too. */
export type Target = string | RegExp | { label: RegExp; near?: string; words?: string; isLast?: boolean };

const LOOKS = 4;

export class Player {
  calls = 0;
  failures = 0;
  tokens = 0;
  readonly transcript: string[] = [];
  readonly #agent: Agent;
  readonly #dialect: Dialect;
  /** What the tools have said of this page, the latest first. */
  #known: string[] = [];

  constructor(agent: Agent, dialect: Dialect) {
    this.#agent = agent;
    this.#dialect = dialect;
  }

  /** A folder from which the server may upload. */
  get folder(): string {
    return this.#agent.home;
  }

  async open(url: string): Promise<void> {
    this.#known = [];
    const confirmation = this.#dialect.confirmLeaving(await this.#call(this.#dialect.open(url)));
    if (confirmation) await this.#call(confirmation);
  }

  click(target: Target, gesture: Gesture = {}): Promise<void> {
    return this.#act(target, (ref) => [this.#dialect.click(ref, gesture)]);
  }

  /** Clicks something that replaces the page, or much of it. */
  async follow(target: Target, gesture: Gesture = {}): Promise<void> {
    await this.click(target, gesture);
    this.#known.splice(1);
  }

  type(target: Target, text: string): Promise<void> {
    return this.#act(target, (ref) => [this.#dialect.type(ref, text)]);
  }

  select(target: Target, label: string): Promise<void> {
    return this.#act(target, (ref) => [this.#dialect.select(ref, label)]);
  }

  upload(target: Target, path: string): Promise<void> {
    return this.#act(target, (ref) => this.#dialect.upload(ref, path));
  }

  async drag(from: Target, to: Target, offset?: Offset): Promise<void> {
    const destination = await this.#refOf(to);
    await this.#act(from, (ref) => [this.#dialect.drag(ref, destination, offset)]);
  }

  async press(key: string): Promise<void> {
    await this.#call(this.#dialect.press(key));
  }

  /** Waits for `text`, unless the last reply has shown it. */
  async waitFor(text: string): Promise<void> {
    if (!this.#known[0]?.includes(text)) await this.#call(this.#dialect.waitFor(text));
  }

  /** Returns the text of the file that the last action downloaded. */
  readDownload(): Promise<string> {
    return this.#dialect.readDownload(this.#known[0], (call) => this.#call(call), this.folder);
  }

  /** Makes one call, and counts it. A failure throws. */
  async #call([tool, args]: Call): Promise<string> {
    const { content, isError } = await this.#agent.raw(tool, args, { timeout: 120_000 });
    const reply = content.map((block) => block.text ?? "").join("\n");
    this.calls++;
    this.tokens += countTokens(reply);
    this.transcript.push(`>>> ${tool} ${JSON.stringify(args)}\n${reply}`);
    if (isError) {
      this.failures++;
      throw new Error(`${tool} failed: ${reply.slice(0, 200)}`);
    }
    this.#known.unshift(this.#dialect.plainText(reply));
    return this.#known[0];
  }

  /** Acts on a control. After a failure, it reads the page again and tries once more. */
  async #act(target: Target, callsFor: (ref: string) => Call[]): Promise<void> {
    const attempt = async (ref: string) => {
      for (const call of callsFor(ref)) await this.#call(call);
    };
    await attempt(await this.#refOf(target)).catch(async () => {
      this.#known = [];
      await attempt(await this.#refOf(target));
    });
  }

  /** Looks in the replies so far, then in a new snapshot, then in a search by words, and again while the page loads. */
  async #refOf(target: Target): Promise<string> {
    const { label, near = "", words, isLast } = normalize(target);
    const matches = (control: Control) => label.test(control.label) && control.line.includes(near);
    const findIn = (text: string) =>
      this.#dialect
        .controls(text)
        .filter(matches)
        .at(isLast ? -1 : 0)?.ref;
    let ref = this.#known.map(findIn).find(Boolean);
    for (let look = 0; !ref && look < LOOKS; look++) {
      if (look > 1) await new Promise((done) => setTimeout(done, 1000));
      const isSearch = look % 2 === 1 && words;
      if (!isSearch) this.#known = [];
      ref = findIn(await this.#call(isSearch ? this.#dialect.find(words) : this.#dialect.snapshot()));
    }
    if (!ref) throw new Error(`No reply shows ${label} ${near}`);
    return ref;
  }
}

function normalize(target: Target) {
  if (target instanceof RegExp) return { label: target };
  if (typeof target !== "string") return target;
  const name = target.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return {
    label: new RegExp(`^(?!heading|generic|cell|columnheader|group|dialog)\\w+ "${name}\\W*"`, "i"),
    words: target,
  };
}
