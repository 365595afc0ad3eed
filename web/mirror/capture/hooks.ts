// Runs in the page's own world. While a recorder is on, it wraps the browser functions that change
// what is drawn without changing the DOM, and afterwards it puts the originals back.
import type { PageDialog } from "../protocol/ops";
import { DIALOG_EVENT, SIGNAL_EVENT, Signal, SWITCH_EVENT, Switch } from "./signals";

type Realm = Window & typeof globalThis;
type Part = "value" | "get" | "set";
type Around = (call: () => unknown, self: never, args: unknown[]) => unknown;

const CANVAS_2D =
  "clearRect fillRect strokeRect fill stroke fillText strokeText drawImage putImageData reset";
const WEBGL =
  "clear drawArrays drawElements drawArraysInstanced drawElementsInstanced drawRangeElements blitFramebuffer";

/** Waits for recorders in `top` and its same-origin frames. A second call does nothing. */
export function offerHooks(top: Window): void {
  if (!top.dispatchEvent(new UIEvent(SWITCH_EVENT, { detail: Switch.Probe, cancelable: true }))) return;
  const releases = new WeakMap<Window, () => void>();
  top.addEventListener(SWITCH_EVENT, (event) => {
    event.preventDefault();
    const { detail, view } = event as UIEvent;
    if (!view) return;
    releases.get(view)?.();
    releases.delete(view);
    if (detail === Switch.On) releases.set(view, hook(view as Realm));
  });
}

function hook(realm: Realm): () => void {
  const { document } = realm;
  const undo: (() => void)[] = [];
  let active = true;

  function wrap(owner: object | undefined, part: Part, names: string, around: Around): void {
    for (const name of names.split(" ")) {
      const original = owner && Object.getOwnPropertyDescriptor(owner, name);
      if (!original?.configurable || typeof original[part] !== "function") continue;
      const proxy = new Proxy(original[part], {
        apply(target, self, args) {
          const call = () => Reflect.apply(target, self, args);
          return active ? around(call, self as never, args) : call();
        },
      });
      Object.defineProperty(owner, name, { [part]: proxy });
      undo.push(() => {
        // If the page has wrapped ours since, ours stays as a pass-through.
        const current = Object.getOwnPropertyDescriptor(owner, name);
        if (current?.configurable && current[part] === proxy) {
          Object.defineProperty(owner, name, { [part]: original[part] });
        }
      });
    }
  }

  // Signals wait for the end of the page's current callback, and repeats within it merge.
  const queued = new Map<Signal, Set<object>>();
  function tell(signal: Signal, target: object | null | undefined): void {
    if (!target) return;
    if (queued.size === 0) queueMicrotask(deliver);
    const targets = queued.get(signal);
    if (targets) targets.add(target);
    else queued.set(signal, new Set([target]));
  }
  function deliver(): void {
    const signals = [...queued];
    queued.clear();
    for (const [detail, targets] of signals) {
      for (const target of targets) {
        if (target instanceof realm.CSSStyleSheet) deliverConstructed(detail, target);
        else if ("nodeType" in target)
          (target as Node).dispatchEvent(new FocusEvent(SIGNAL_EVENT, { detail }));
      }
    }
  }
  /** A constructed sheet has no node, so a detached element that adopts it carries it across. */
  function deliverConstructed(detail: Signal, sheet: CSSStyleSheet): void {
    const relatedTarget = document.createElement("div");
    active = false;
    try {
      const root = relatedTarget.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [sheet];
      document.dispatchEvent(new FocusEvent(SIGNAL_EVENT, { detail, relatedTarget }));
      root.adoptedStyleSheets = [];
    } catch (error) {
      // A sheet whose element has left the page cannot be adopted, and no longer matters.
      if ((error as Error).name !== "NotAllowedError") throw error;
    } finally {
      active = true;
    }
  }

  function watch<T>(
    type: { prototype: T } | undefined,
    part: Part,
    names: string,
    then: (self: T, result: unknown) => void,
  ): void {
    wrap(type?.prototype as object | undefined, part, names, (call, self) => {
      const result = call();
      then(self, result);
      return result;
    });
  }
  function sheetChanged(signal: Signal, sheet: CSSStyleSheet | null): void {
    if (sheet?.parentStyleSheet) sheetChanged(Signal.Sheet, sheet.parentStyleSheet);
    else tell(signal, sheet?.ownerNode ?? sheet);
  }
  const ruleChanged = (rule: CSSRule) => sheetChanged(Signal.Sheet, rule.parentStyleSheet);
  const on = (signal: Signal) => (target: object) => tell(signal, target);

  const { CSSStyleSheet: Sheet } = realm;
  watch(Sheet, "value", "insertRule deleteRule addRule removeRule replaceSync", (sheet) =>
    sheetChanged(Signal.Rules, sheet),
  );
  watch(Sheet, "value", "replace", (sheet) => sheetChanged(Signal.Rules, sheet));
  watch(realm.StyleSheet, "set", "disabled", (sheet) => sheetChanged(Signal.Rules, sheet as CSSStyleSheet));
  watch(realm.StyleSheet, "get", "media", (sheet) => sheetChanged(Signal.Rules, sheet as CSSStyleSheet));
  watch(realm.HTMLStyleElement, "set", "disabled", on(Signal.Rules));
  watch(realm.CSSGroupingRule, "value", "insertRule deleteRule", ruleChanged);
  watch(realm.CSSStyleRule, "value", "insertRule deleteRule", ruleChanged);
  watch(realm.CSSStyleRule, "get", "style styleMap", ruleChanged);
  watch(realm.CSSStyleRule, "set", "selectorText style", ruleChanged);
  watch(realm.CSSKeyframesRule, "value", "appendRule deleteRule", ruleChanged);
  for (const part of ["get", "set"] as const) {
    watch(realm.Document, part, "adoptedStyleSheets", on(Signal.Adopted));
    watch(realm.ShadowRoot, part, "adoptedStyleSheets", on(Signal.Adopted));
  }

  watch(realm.Element, "value", "attachShadow", on(Signal.Shadow));
  watch(realm.HTMLSlotElement, "value", "assign", on(Signal.Slot));
  watch(realm.CustomElementRegistry, "value", "define", () => tell(Signal.Defined, document));

  const field = on(Signal.Field);
  watch(realm.HTMLInputElement, "set", "value valueAsNumber valueAsDate checked indeterminate", field);
  watch(realm.HTMLInputElement, "value", "setRangeText stepUp stepDown", field);
  watch(realm.HTMLTextAreaElement, "set", "value", field);
  watch(realm.HTMLSelectElement, "set", "value selectedIndex", field);
  watch(realm.HTMLOptionElement, "set", "selected", (option) => tell(Signal.Field, option.closest("select")));

  watch(realm.HTMLCanvasElement, "set", "width height", on(Signal.Canvas));
  watch(realm.CanvasRenderingContext2D, "value", CANVAS_2D, (pen) => tell(Signal.Canvas, pen.canvas));
  watch(realm.ImageBitmapRenderingContext, "value", "transferFromImageBitmap", (pen) =>
    tell(Signal.Canvas, pen.canvas),
  );
  watch(realm.WebGLRenderingContext, "value", WEBGL, (gl) => tell(Signal.WebGl, gl.canvas));
  watch(realm.WebGL2RenderingContext, "value", WEBGL, (gl) => tell(Signal.WebGl, gl.canvas));

  const animated = (animation: Animation) =>
    tell(Signal.Animation, (animation.effect as KeyframeEffect | null)?.target);
  watch(realm.Element, "value", "animate", on(Signal.Animation));
  watch(realm.Animation, "value", "play pause cancel finish reverse updatePlaybackRate", animated);
  watch(realm.Animation, "set", "currentTime startTime playbackRate", animated);

  // A hidden tab fires no scroll events.
  const scrolled = () => tell(Signal.Scroll, document);
  watch(realm.Element, "value", "scrollIntoView", on(Signal.Scroll));
  watch(realm.Element, "value", "scroll scrollTo scrollBy", on(Signal.Scroll));
  watch(realm.Element, "set", "scrollTop scrollLeft", on(Signal.Scroll));
  watch({ prototype: realm }, "value", "scroll scrollTo scrollBy", scrolled);

  // A dialog stops the page's thread, so it is announced at once.
  const announce = (dialog: PageDialog | null) =>
    document.dispatchEvent(new CustomEvent(DIALOG_EVENT, { detail: JSON.stringify(dialog) }));
  for (const type of ["alert", "confirm", "prompt"] as const) {
    wrap(realm, "value", type, (call, _, [message = "", defaultValue = ""]) => {
      announce({ type, message: String(message), defaultValue: String(defaultValue) });
      try {
        return call();
      } finally {
        announce(null);
      }
    });
  }

  return () => {
    active = false;
    queued.clear();
    for (const restore of undo) restore();
  };
}
