// Rewrites the automation script so that a form's fields cannot shadow its DOM properties. In a form with
// `<input name="children">`, `form.children` is that input, also for an extension. Any element that a tool
// meets may be a form, so every property access is routed through `unshadow`, in libraries too.
import { parseSync, Visitor } from "oxc-parser";

/** Runs in the page. Its result gives a form as an object with the properties of its class, and all else as it is. */
function createUnshadow() {
  const Form = HTMLFormElement;
  const handler = {
    get(form, name) {
      const value = Reflect.get(Form.prototype, name, form);
      return typeof value === "function" && name !== "constructor" ? value.bind(form) : value;
    },
    set: (form, name, value) => Reflect.set(Form.prototype, name, value, form),
  };
  // This runs at every property access, and `instanceof` would walk each element's long prototype chain.
  const [{ getPrototypeOf }, { prototype }] = [Object, Form];
  return (value) =>
    typeof value === "object" && value !== null && getPrototypeOf(value) === prototype
      ? new Proxy(value, handler)
      : value;
}

/** Whether an expression is part of an optional chain that may already have stopped. */
const mayHaveStopped = (node) =>
  /^(Member|Call)Expression$/.test(node.type) &&
  (node.optional || mayHaveStopped(node.object ?? node.callee));

/** Returns a bundle in which `a.b`, `a[b]` and `const { b } = a` read from `unshadow(a)`. Parameter patterns do not. */
export function unshadowFormProperties(code) {
  const insertions = [];
  const wrap = ({ start, end }, after = "") => insertions.push([start, "(unshadow("], [end, `))${after}`]);
  new Visitor({
    MemberExpression({ object, property, optional, computed }) {
      if (/^(Super|ThisExpression)$/.test(object.type) || property.type === "PrivateIdentifier") return;
      // The parentheses end an optional chain, so it is continued after them.
      const resumesChain = !optional && mayHaveStopped(object);
      wrap(object, resumesChain ? (computed ? "?." : "?") : "");
    },
    VariableDeclarator({ id, init }) {
      if (init && id.type === "ObjectPattern") wrap(init);
    },
  }).visit(parseSync("page.js", code).program);
  // Where two end together, the inner one was visited later, and is closed first.
  const ordered = insertions.reverse().sort(([a], [b]) => a - b);
  const body = ordered
    .map(([at, text], index) => code.slice(ordered[index - 1]?.[0] ?? 0, at) + text)
    .join("");
  const rest = code.slice(ordered.at(-1)?.[0] ?? 0);
  return `"use strict";((unshadow) => {${body}${rest}\n})((${createUnshadow})());\n`;
}
