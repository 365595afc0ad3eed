// Turns the changing text of the viewer's own field into the keys, text and compositions that repeat it in the page.
// Phone keyboards name no keys: they compose, correct and reopen whole words.
import { splitText } from "../../util/text";
import { type ControlInit, MAX_TEXT_CHARS } from "../protocol/control";

/** Text that is pressed key by key, as pages that watch keys or move their own focus need. */
const KEY_TEXT = /^[ -~]{1,64}$/;
/** What one Backspace deletes in Chrome: a whole emoji, or else a code point. */
const DELETION_UNIT =
  /\p{RI}{2}|[#*\d]\uFE0F\u20E3|\p{ExtPict}(?:\p{EMod}|\uFE0F|[\u{E0020}-\u{E007F}]|\u200D\p{ExtPict})*|./gsu;

const unitsOf = (text: string): string[] => text.match(DELETION_UNIT) ?? [];

export const isKeyText = (text: string): boolean => KEY_TEXT.test(text);

export function keyPress(key: string, code: string = key): ControlInit[] {
  return (["down", "up"] as const).map((action) => ({ type: "key", action, key, code }));
}

function codeOf(character: string): string {
  if (/\d/.test(character)) return `Digit${character}`;
  if (/[a-z]/i.test(character)) return `Key${character.toUpperCase()}`;
  return character === " " ? "Space" : "";
}

export const insertText = (text: string): ControlInit[] =>
  splitText(text, MAX_TEXT_CHARS).map((part) => ({ type: "text", text: part }));

export const typeText = (text: string): ControlInit[] =>
  isKeyText(text) ? [...text].flatMap((key) => keyPress(key, codeOf(key))) : insertText(text);

/** What the page has been sent since the caret was last placed. Each method returns the commands to send. */
export class TypedText {
  #committed = "";
  #composing = "";

  /** Makes the page's text `committed`, followed by the unfinished composition `composing`. */
  update(committed: string, composing = ""): ControlInit[] {
    const [before, after] = [unitsOf(this.#committed), unitsOf(committed)];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    const [deleted, added] = [before.slice(same), after.slice(same).join("")];
    const commands: ControlInit[] = [];
    if (this.#composing && deleted.length === 0 && added) {
      // Inserted text replaces the page's composition.
      commands.push(...insertText(added));
      this.#composing = "";
    } else if (deleted.length > 0 || added) {
      commands.push(
        ...this.#compose(""),
        ...deleted.flatMap(() => keyPress("Backspace")),
        ...typeText(added),
      );
    }
    this.#committed = committed;
    return [...commands, ...this.#compose(composing)];
  }

  /** Deletes one character, which may have been in the page before. */
  backspace(): ControlInit[] {
    this.#committed = unitsOf(this.#committed).slice(0, -1).join("");
    return keyPress("Backspace");
  }

  /** Commits any composition and forgets the text, since the page's caret is about to move. */
  finish(): ControlInit[] {
    const commands = this.update(this.#committed + this.#composing);
    this.#committed = "";
    return commands;
  }

  #compose(text: string): ControlInit[] {
    if (text === this.#composing) return [];
    this.#composing = text;
    return [{ type: "compose", text: text.slice(0, MAX_TEXT_CHARS) }];
  }
}
