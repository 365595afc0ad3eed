// Wraps the browser functions that change what is drawn without changing the DOM, and reports their calls. It
// runs in the page's own world, and restores the originals when recording stops.
import { attempt } from "../../util/attempt";
import type { PageDialog } from "../protocol/ops";
import {
  CANVAS_EVENT,
  DIALOG_EVENT,
  HOOK_CONTROL_EVENT,
  HOOK_EVENT,
  HookControl,
  HookEvent,
  PROPERTY_EVENT,
} from "./hook-events";
import { installResourceHooks } from "./resource-hooks";

type Realm = Window & typeof globalThis;
type DescriptorKey = "value" | "get" | "set";
type Wrapper = (call: () => unknown, self: never, args: unknown[]) => unknown;

const SHEET_EDITS = "insertRule deleteRule addRule removeRule replaceSync replace";
const CANVAS_2D =
  "clearRect fillRect strokeRect fill stroke fillText strokeText drawImage putImageData reset";
const WEBGL =
  "clear drawArrays drawElements drawArraysInstanced drawElementsInstanced drawRangeElements blitFramebuffer";

/** Lets a recorder turn the hooks on and off, in `top` or its same-origin frames. Safe to call twice. */
export function listenForHookControl(top: Window): void {
  if (!top.dispatchEvent(new UIEvent(HOOK_CONTROL_EVENT, { detail: HookControl.Probe, cancelable: true })))
    return;
  const uninstallers = new WeakMap<Window, () => void>();
  top.addEventListener(HOOK_CONTROL_EVENT, (event) => {
    event.preventDefault();
    const { detail, view } = event as UIEvent;
    if (!view) return;
    uninstallers.get(view)?.();
    uninstallers.delete(view);
    if (detail === HookControl.On) uninstallers.set(view, installHooks(view as Realm));
  });
}

/** Installs the hooks in a window, and returns a function that removes them. */
function installHooks(realm: Realm): () => void {
  const { document } = realm;
  const undo = [installResourceHooks(realm)];
  let active = true;

  /** Wraps the methods, getters or setters that `names` lists, separated by spaces. */
  function wrap(owner: object | undefined, key: DescriptorKey, names: string, wrapper: Wrapper): void {
    for (const name of names.split(" ")) {
      const original = owner && Object.getOwnPropertyDescriptor(owner, name);
      if (!original?.configurable || typeof original[key] !== "function") continue;
      const proxy = new Proxy(original[key], {
        apply(target, self, args) {
          const call = () => Reflect.apply(target, self, args);
          return active ? wrapper(call, self as never, args) : call();
        },
      });
      Object.defineProperty(owner, name, { [key]: proxy });
      undo.push(() => {
        // If the page has wrapped ours since, ours stays as a pass-through.
        const current = Object.getOwnPropertyDescriptor(owner, name);
        if (current?.configurable && current[key] === proxy) {
          Object.defineProperty(owner, name, { [key]: original[key] });
        }
      });
    }
  }

  // Events are delivered after the page's current callback, so that repeats within it merge.
  const queued = new Map<HookEvent, Set<object>>();
  function report(hookEvent: HookEvent, target: object | null | undefined): void {
    if (!target) return;
    if (queued.size === 0) queueMicrotask(deliver);
    const targets = queued.get(hookEvent);
    if (targets) targets.add(target);
    else queued.set(hookEvent, new Set([target]));
  }
  function deliver(): void {
    const events = [...queued];
    queued.clear();
    for (const [detail, targets] of events) {
      for (const target of targets) {
        if (target instanceof realm.CSSStyleSheet) deliverConstructed(detail, target);
        else if ("nodeType" in target) (target as Node).dispatchEvent(new FocusEvent(HOOK_EVENT, { detail }));
      }
    }
  }
  /** Reports a constructed sheet. It has no node, so a detached element adopts it and goes with the event. */
  function deliverConstructed(detail: HookEvent, sheet: CSSStyleSheet): void {
    const relatedTarget = document.createElement("div");
    active = false;
    try {
      const root = relatedTarget.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [sheet];
      document.dispatchEvent(new FocusEvent(HOOK_EVENT, { detail, relatedTarget }));
      root.adoptedStyleSheets = [];
    } catch (error) {
      // A sheet whose element has left the page cannot be adopted, and no longer matters.
      if ((error as Error).name !== "NotAllowedError") throw error;
    } finally {
      active = true;
    }
  }

  /** Calls `after` after each call of the named members of a class. */
  function watch<T>(
    type: { prototype: T } | undefined,
    key: DescriptorKey,
    names: string,
    after: (self: T) => void,
  ): void {
    wrap(type?.prototype as object | undefined, key, names, (call, self) => {
      const result = call();
      after(self);
      return result;
    });
  }
  function sheetChanged(hookEvent: HookEvent, sheet: CSSStyleSheet | null): void {
    if (sheet?.parentStyleSheet) sheetChanged(HookEvent.Sheet, sheet.parentStyleSheet);
    else report(hookEvent, sheet?.ownerNode ?? sheet);
  }
  const sheetEdited = (sheet: StyleSheet) => sheetChanged(HookEvent.Rules, sheet as CSSStyleSheet);
  const ruleChanged = (rule: CSSRule) => sheetChanged(HookEvent.Sheet, rule.parentStyleSheet);
  const on = (hookEvent: HookEvent) => (target: object) => report(hookEvent, target);

  watch(realm.CSSStyleSheet, "value", SHEET_EDITS, sheetEdited);
  watch(realm.StyleSheet, "set", "disabled", sheetEdited);
  watch(realm.StyleSheet, "get", "media", sheetEdited);
  watch(realm.HTMLStyleElement, "set", "disabled", on(HookEvent.Rules));
  watch(realm.CSSGroupingRule, "value", "insertRule deleteRule", ruleChanged);
  watch(realm.CSSStyleRule, "value", "insertRule deleteRule", ruleChanged);
  watch(realm.CSSStyleRule, "get", "style styleMap", ruleChanged);
  watch(realm.CSSStyleRule, "set", "selectorText style", ruleChanged);
  watch(realm.CSSKeyframesRule, "value", "appendRule deleteRule", ruleChanged);
  watch(realm.CSSMediaRule, "get", "media", ruleChanged);
  watch(realm.CSSImportRule, "get", "media", ruleChanged);
  watch(realm.CSSKeyframeRule, "get", "style", ruleChanged);
  watch(realm.CSSNestedDeclarations, "get", "style", ruleChanged);
  for (const key of ["get", "set"] as const) {
    watch(realm.Document, key, "adoptedStyleSheets", on(HookEvent.Adopted));
    watch(realm.ShadowRoot, key, "adoptedStyleSheets", on(HookEvent.Adopted));
  }

  watch(realm.Element, "value", "attachShadow", on(HookEvent.Shadow));
  watch(realm.HTMLSlotElement, "value", "assign", on(HookEvent.Slot));
  const defined = () => report(HookEvent.Defined, document);
  watch(realm.CustomElementRegistry, "value", "define", defined);
  watch(realm.CustomStateSet, "value", "add delete clear", defined);

  const highlighted = () => report(HookEvent.Highlight, document);
  watch(realm.HighlightRegistry, "value", "set delete clear", highlighted);
  watch(realm.Highlight, "value", "add delete clear", highlighted);
  watch(realm.Highlight, "set", "priority", highlighted);
  wrap(realm.CSS, "value", "registerProperty", (call, _, [definition]) => {
    call();
    const { name, syntax, inherits, initialValue } = definition as PropertyDefinition;
    const detail = JSON.stringify({ name, syntax, inherits, initialValue: initialValue?.toString() });
    document.dispatchEvent(new CustomEvent(PROPERTY_EVENT, { detail }));
  });

  const field = on(HookEvent.Field);
  watch(realm.HTMLInputElement, "set", "value valueAsNumber valueAsDate checked indeterminate files", field);
  watch(realm.HTMLInputElement, "value", "setRangeText stepUp stepDown", field);
  for (const type of [
    realm.HTMLInputElement,
    realm.HTMLTextAreaElement,
    realm.HTMLSelectElement,
    realm.HTMLButtonElement,
  ])
    watch<object>(type, "value", "setCustomValidity", field);
  watch(realm.HTMLTextAreaElement, "set", "value", field);
  watch(realm.HTMLSelectElement, "set", "value selectedIndex", field);
  watch(realm.HTMLOptionElement, "set", "selected", (option) =>
    report(HookEvent.Field, option.closest("select")),
  );

  function hookCanvases(): void {
    watch(realm.HTMLCanvasElement, "set", "width height", on(HookEvent.Canvas));
    const drawn = (hookEvent: HookEvent) => (context: { canvas: object }) =>
      report(hookEvent, context.canvas);
    watch(realm.CanvasRenderingContext2D, "value", CANVAS_2D, drawn(HookEvent.Canvas));
    watch(realm.ImageBitmapRenderingContext, "value", "transferFromImageBitmap", drawn(HookEvent.Canvas));
    watch(realm.WebGLRenderingContext, "value", WEBGL, drawn(HookEvent.WebGl));
    watch(realm.WebGL2RenderingContext, "value", WEBGL, drawn(HookEvent.WebGl));
  }
  document.addEventListener(CANVAS_EVENT, hookCanvases, { once: true });
  undo.push(() => document.removeEventListener(CANVAS_EVENT, hookCanvases));

  const animated = (animation: Animation) =>
    report(HookEvent.Animation, (animation.effect as KeyframeEffect | null)?.target);
  watch(realm.Element, "value", "animate", on(HookEvent.Animation));
  watch(realm.Animation, "value", "play pause cancel finish reverse updatePlaybackRate", animated);
  watch(realm.Animation, "set", "currentTime startTime playbackRate effect timeline", animated);
  const effectChanged = (effect: AnimationEffect) =>
    report(HookEvent.Animation, (effect as KeyframeEffect).target);
  watch(realm.AnimationEffect, "value", "updateTiming", effectChanged);
  watch(realm.KeyframeEffect, "value", "setKeyframes", effectChanged);
  watch(realm.KeyframeEffect, "set", "target pseudoElement composite", effectChanged);
  watch(
    realm.SVGSVGElement,
    "value",
    "pauseAnimations unpauseAnimations setCurrentTime",
    on(HookEvent.Animation),
  );

  // A hidden tab fires no scroll events.
  const scrolled = () => report(HookEvent.Scroll, document);
  watch(realm.Element, "value", "scrollIntoView scroll scrollTo scrollBy", on(HookEvent.Scroll));
  watch(realm.Element, "set", "scrollTop scrollLeft", on(HookEvent.Scroll));
  watch({ prototype: realm }, "value", "scroll scrollTo scrollBy", scrolled);

  // A dialog blocks the page's thread, so it is reported at once.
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
    // A frame that has moved to another origin refuses access to its window, and has dropped the hooks anyway.
    for (const restore of undo) attempt(restore);
  };
}
