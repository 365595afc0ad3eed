// The build's rewrite of property accesses, which must change nothing but what a form answers.
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { unshadowFormProperties } from "../../web/scripts/form-properties.mjs";

const SETUP = `class HTMLFormElement { #id = "real"; get id() { return this.#id } set id(id) { this.#id = id } own() { return this.#id } }
  const field = { value: "field", configurable: true };
  const form = Object.defineProperties(new HTMLFormElement(), { id: field, own: field, type: field });
  const none = undefined, box = { form, Map, list: [[1]], self() { return this } };`;

test.each([
  ["form.id", "real"],
  ["form['i' + 'd']", "real"],
  ["form.own()", "real"],
  ["form.type", undefined],
  ["(form.id = 'set', form.id)", "set"],
  ["(() => { const { id } = box.form; return id })()", "real"],
  ["box?.self().form.id", "real"],
  ["none?.a.b[0].c().d", undefined],
  ["(none ?? box).list[0][0]++ + box.list[0][0]", 3],
  ["new box.Map([[1, 2]]).size", 1],
  ["box.self() === box && box.form === form", true],
  ["'é😀'.length + [1].length", 4],
])("%s", (expression, expected) => {
  expect(
    runInNewContext(`${SETUP} let result; ${unshadowFormProperties(`result = ${expression}`)}; result`),
  ).toBe(expected);
});
