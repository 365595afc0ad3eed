// Tracks custom properties that scripts register. A hook reports each new one. No API lists the earlier ones,
// so their definitions are inferred from how they treat some sample values.
import { attempt } from "../../util/attempt";
import { quote, replaceUrls } from "../css";
import { isDocument } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { PROPERTY_EVENT } from "./hook-events";

/** A value of each type that no page would use as a default. Wider types come first. */
const SAMPLES = Object.entries({
  "<length-percentage>": "calc(7.25px + 7.25%)",
  "<length>": "7.25px",
  "<percentage>": "7.25%",
  "<number>": "7.25",
  "<integer>": "7253",
  "<color>": "rgb(7, 25, 3)",
  "<angle>": "7.25deg",
  "<time>": "7.25s",
  "<resolution>": "7.25dppx",
  "<image>": "linear-gradient(7.25deg, red, red)",
  "<transform-function>": "scale(7.25)",
  "<string>": '"fsb"',
  "<custom-ident>": "fsb",
});
/** Each type alone, and as each kind of list. */
const SYNTAXES = SAMPLES.flatMap(([type, value]) => [
  [type, value],
  [type === "<transform-function>" ? "<transform-list>" : `${type}+`, `${value} ${value}`],
  [`${type}#`, `${value}, ${value}`],
]) as [syntax: string, value: string][];
const ANY_VALUE = "fsb 7.25px / 1";

/** Gives the properties a value on `head`, and returns what it or a child then computes. No observer sees it. */
function compute(head: Element, names: string[], value: string, pseudo?: "::before"): string[] {
  const keyframe = Object.fromEntries(names.map((name) => [name, value]));
  const animation = head.animate([keyframe, keyframe], { fill: "both" });
  const style = getComputedStyle(head, pseudo);
  const values = names.map((name) => style.getPropertyValue(name));
  animation.cancel();
  return values;
}

/** Infers the registered properties that have an initial value, except those that `isKnown`. */
function inferDefinitions({ head, documentElement }: Document, isKnown: (name: string) => boolean) {
  // The demo shares itself from any browser, and Firefox has no computedStyleMap.
  const keys = head ? [...(documentElement.computedStyleMap?.().keys() ?? [])] : [];
  const candidates = keys.filter((name) => name.startsWith("--") && !isKnown(name));
  if (candidates.length === 0) return [];
  const initial = compute(head, candidates, "initial");
  const found = candidates.flatMap((name, i) => (initial[i] ? { name, initialValue: initial[i] } : []));
  if (found.length === 0) return [];
  const names = found.map(({ name }) => name);
  const unset = compute(head, names, "unset");
  const trials = [["*", ANY_VALUE] as const, ...SYNTAXES].map(([syntax, value]) => ({
    syntax,
    own: compute(head, names, value),
    child: compute(head, names, value, "::before"),
  }));
  return found.map((definition, i): PropertyDefinition => {
    const accepted = trials.filter(({ own }) => own[i] !== unset[i]);
    const syntaxes = accepted.map(({ syntax }) => syntax);
    const syntax = syntaxes.length === 0 || syntaxes[0] === "*" ? "*" : syntaxes.join(" | ");
    return { ...definition, syntax, inherits: accepted[0]?.own[i] === accepted[0]?.child[i] };
  });
}

export function trackRegisteredProperties(context: Context): Feature {
  /** The documents whose earlier properties are still to be inferred, with the names reported since. */
  const pending = new Map<Document, Set<string>>();

  function ruleOf(document: Document, { name, syntax = "*", inherits, initialValue }: PropertyDefinition) {
    const value = replaceUrls(String(initialValue), (url) =>
      context.resources.rewrite(url, document.baseURI, { kind: "image", document }),
    );
    const initial = initialValue === undefined ? "" : `initial-value:${value}`;
    return `@property ${CSS.escape(name)}{syntax:${quote(String(syntax))};inherits:${!!inherits};${initial}}`;
  }

  function inferPending(): void {
    for (const [document, reported] of pending) {
      const isKnown = (name: string) => reported.has(name) || context.declaredProperties.has(name);
      const rules = inferDefinitions(document, isKnown).map((one) => ruleOf(document, one));
      if (rules.length > 0) context.emit([Op.Properties, context.idOf(document), rules, true]);
    }
    pending.clear();
  }

  return {
    root(root, signal) {
      if (!isDocument(root)) return;
      pending.set(root, new Set());
      signal.addEventListener("abort", () => pending.delete(root));
      const onRegistered = (event: Event) =>
        attempt(() => {
          const definition: PropertyDefinition = JSON.parse((event as CustomEvent<string>).detail);
          pending.get(root)?.add(definition.name);
          context.emit([Op.Properties, context.idOf(root), [ruleOf(root, definition)], false]);
        });
      root.addEventListener(PROPERTY_EVENT, onRegistered, { signal });
    },
    ready: inferPending,
    poll: inferPending,
  };
}
