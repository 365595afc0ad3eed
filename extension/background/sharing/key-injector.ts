// Performs a remote controller's keys, text and pastes in whatever has the focus, unless the owner hides that.
import {
  type InputCommand,
  type Key,
  MAX_PASTE_CHARS,
  Modifier,
  type Refusal,
} from "../../../web/relay/protocol/control";
import { sleep } from "../../../web/util/async";
import type { CdpInput } from "../platform/cdp-input";
import { isMac, keyEvent } from "../platform/key-events";
import { type FoundTarget, findKeyTarget } from "./input-target";
import type { TabCapture } from "./tab-capture";

/** How many key events may be on their way to the page at once. */
const MAX_UNANSWERED = 8;
/** For this long after a check of the focus, a run of characters in free text needs no other. */
const CHECK_VALID_MS = 250;
/** How long a page gets to move the focus on from a box that has just been filled. */
const ADVANCE_WAIT_MS = 300;
const ADVANCE_POLL_MS = 15;
/** A code that is pasted into a row of boxes is typed, if the page does not take the paste itself. */
const CODE = /^[a-z\d]{2,16}$/i;

type KeyboardCommand = Extract<InputCommand, { type: "key" | "text" | "compose" | "paste" }>;

export class KeyInjector {
  readonly #unanswered: Promise<unknown>[] = [];
  #checked: { capture: TabCapture; until: number } | undefined;
  #lastTypedAt = 0;
  /** The parts so far of a long paste. */
  #pasted = "";

  constructor(
    private readonly input: CdpInput,
    /** Whether the owner blocks any element or site, so that the focus must be checked before every key. */
    private readonly hidesAnything: () => boolean,
  ) {}

  /** Waits until the page has handled every key so far. Rejects if it failed to. */
  async flush(): Promise<void> {
    this.#checked = undefined;
    await Promise.all(this.#unanswered.splice(0));
  }

  async perform(capture: TabCapture, command: KeyboardCommand): Promise<Refusal | undefined> {
    if (command.type === "key") return this.#key(capture, command);
    if (command.type === "paste") {
      const text = command.offset === 0 ? command.text : this.#pasted + command.text;
      const isWhole = text.length === command.offset + command.text.length && text.length <= MAX_PASTE_CHARS;
      this.#pasted = isWhole && command.more ? text : "";
      if (!isWhole) return "invalid";
      return command.more ? undefined : this.#paste(capture, text);
    }
    if (!(await this.#findTarget(capture, command.type === "text"))) return "hidden";
    if (command.type === "compose") await this.input.setComposition(command.text);
    else await this.input.insertText(command.text);
    return undefined;
  }

  /** Presses and releases a key. */
  async press(capture: TabCapture, key: string, code = ""): Promise<Refusal | undefined> {
    const event = { type: "key", key, code, modifiers: 0 } as const;
    const refusal = await this.#key(capture, { ...event, action: "down" });
    return refusal ?? this.#key(capture, { ...event, action: "up" });
  }

  async #key(capture: TabCapture, key: Key): Promise<Refusal | undefined> {
    if (!keyEvent(key, isMac())) return key.action === "up" ? undefined : "paste";
    const isCharacter = [...key.key].length === 1 && !(key.modifiers & ~Modifier.Shift);
    const isChecked = isCharacter && this.#checked?.capture === capture && Date.now() < this.#checked.until;
    if (key.action === "down" && !isChecked) {
      const target = await this.#findTarget(capture, isCharacter);
      if (!target) return "hidden";
      if (isCharacter && target.field?.kind === "free" && !this.hidesAnything())
        this.#checked = { capture, until: Date.now() + CHECK_VALID_MS };
    }
    if (this.#unanswered.length >= MAX_UNANSWERED) await this.#unanswered.shift();
    // Chrome delivers keys in the order sent. A failure is reported by whoever waits for this one.
    const answered = this.input.key(key).then(() => {
      if (isCharacter) this.#lastTypedAt = Date.now();
    });
    answered.catch(() => undefined);
    this.#unanswered.push(answered);
    return undefined;
  }

  /** Finds what has the focus once earlier keys are handled. For typing, it lets a full box pass the focus on. */
  async #findTarget(capture: TabCapture, isTyping: boolean): Promise<FoundTarget> {
    await this.flush();
    for (;;) {
      const target = await findKeyTarget(capture);
      if (!isTyping || !target?.field?.isFull || Date.now() > this.#lastTypedAt + ADVANCE_WAIT_MS)
        return target;
      await sleep(ADVANCE_POLL_MS);
    }
  }

  /** Fires a paste event that holds `text`, and inserts the text unless the page cancels that. */
  async #paste(capture: TabCapture, text: string): Promise<Refusal | undefined> {
    const target = await this.#findTarget(capture, false);
    const result = target && (await capture.ask(target.stream, "paste", text));
    if (!result) return "hidden";
    if (result === "cancelled") return undefined;
    const code = text.replace(/[\s-]/g, "");
    if (result === "ignored" && target.field?.kind === "box" && CODE.test(code)) {
      for (const character of code) {
        const refusal = await this.press(capture, character);
        if (refusal) return refusal;
      }
      return undefined;
    }
    // A listener may have moved the focus.
    return this.perform(capture, { type: "text", text });
  }
}
