// What a phone's keyboard does to its own field, repeated in the page.
import fc from "fast-check";
import { expect, test } from "vitest";
import { TypedText } from "../../web/relay/input/typed-text";

/** A field as Chrome edits it, holding a list of what one Backspace deletes. */
function field(start) {
  const state = { units: [...start], composing: "" };
  const split = (text) => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
  return {
    state,
    apply(commands) {
      for (const { type, action, key, text } of commands) {
        if (type === "compose") state.composing = text;
        else if (type === "text")
          Object.assign(state, { units: [...state.units, ...split(text)], composing: "" });
        else if (action === "down") {
          expect(state.composing).toBe("");
          if (key === "Backspace") state.units.pop();
          else state.units.push(key);
        }
      }
    },
  };
}

test("the page holds what the keyboard shows after any edits, and keeps its earlier text", () => {
  const word = fc.string({
    unit: fc.constantFrom("a", "b", " ", "é", "日", "🦀", "👩‍👩‍👧", "🇳🇴", "👍🏽"),
    maxLength: 5,
  });
  fc.assert(
    fc.property(fc.array(fc.tuple(word, word), { minLength: 1 }), (edits) => {
      const [typed, page] = [new TypedText(), field("old")];
      for (const [committed, composing] of edits) {
        page.apply(typed.update(committed, composing));
        expect([page.state.units.join(""), page.state.composing]).toEqual([`old${committed}`, composing]);
      }
      page.apply([...typed.finish(), ...typed.finish(), ...typed.update("")]);
      expect([page.state.units.join(""), page.state.composing]).toEqual([`old${edits.at(-1).join("")}`, ""]);
    }),
    { seed: 13 },
  );
});

test("a Backspace that was announced is not sent again when the text changes", () => {
  const typed = new TypedText();
  typed.update("ab");
  expect(typed.backspace()).toMatchObject([{ key: "Backspace" }, { key: "Backspace" }]);
  expect(typed.update("a")).toEqual([]);
});
