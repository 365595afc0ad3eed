// Tracks style sheets of every kind, and sends their changes as splices of top-level rules.
import { attempt } from "../../util/attempt";
import { isDocument, isElement } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature, Root } from "./context";
import { DARK_QUERY, type RuleOrigin, RuleReader } from "./css-rules";
import { isXml } from "./document-modes";
import { HookEvent } from "./hook-events";
import { isSheetInUse } from "./sheet-sets";
import type { Tree } from "./tree";

/** How many rules one poll reads again, to catch edits through objects that a script already held. */
const MAX_RULES_PER_POLL = 100;

type Owner = HTMLStyleElement | HTMLLinkElement | CSSStyleSheet;

class TrackedSheet {
  /** How many roots adopt it, for a constructed sheet. */
  adopterCount = 0;
  sheet: CSSStyleSheet | null = null;
  rules: CSSRule[] = [];
  texts: string[] = [];
  media = "";
  switches = "";
  /** Whether the text that its author wrote has arrived since it was last read. */
  hasNewSource = false;
  /** Each rule's text when it was last polled. */
  readonly polledTexts = new WeakMap<CSSRule, string>();

  constructor(
    readonly id: number,
    readonly owner: Owner,
    readonly root: Root,
    /** Schedules all its rules to be read again. */
    readonly onStale: () => void,
    /** Schedules the rules that need their source text to be read again. */
    readonly onSource: () => void,
  ) {}
}

/** Counts the items that two lists share at the start, and then at the end. */
function commonEnds<T>(a: T[], b: T[]): [number, number] {
  const limit = Math.min(a.length, b.length);
  let head = 0;
  while (head < limit && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < limit && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}

const sheetOf = (owner: Owner): CSSStyleSheet | null => ("nodeType" in owner ? owner.sheet : owner);

const mediaOf = (sheet: CSSStyleSheet | null): string =>
  sheet && !isSheetInUse(sheet) ? "not all" : (sheet?.media.mediaText ?? "");

/** What a sheet's use depends on, and a script can change with no event. */
const switchesOf = (sheet: CSSStyleSheet | null): string => `${sheet?.disabled} ${sheet?.media.mediaText}`;

/** Returns a root's sheets that no element owns: those of `xml-stylesheet` instructions, and adopted ones. */
function unownedSheets(root: Root): CSSStyleSheet[] {
  const instructions =
    isDocument(root) && isXml(root) ? ([...root.childNodes] as ProcessingInstruction[]) : [];
  const linked = instructions.flatMap((node) => (isElement(node) ? [] : (node.sheet ?? [])));
  return [...linked, ...root.adoptedStyleSheets];
}

export function trackSheets(context: Context, tree: Tree): Feature {
  const entries = new Map<Owner, TrackedSheet>();
  const adopted = new Map<Root, CSSStyleSheet[]>();
  /** Sheets to send at the next flush. The value is true if existing rules may have changed too. */
  const dirty = new Map<TrackedSheet, boolean>();
  const dirtyRoots = new Set<Root>();
  const reader = new RuleReader(context, () => {
    for (const entry of entries.values()) entry.onStale();
  });
  function resendAttribute(selector: string, name: string): void {
    for (const root of tree.roots)
      for (const element of root.querySelectorAll(selector)) tree.markAttributeDirty(element, name);
    context.requestFlush();
  }
  const onSchemeChange = () => {
    resendAttribute("meta[name=color-scheme]", "content");
    resendAttribute("[style*=color-scheme]", "style");
  };
  const dark = context.window.matchMedia(DARK_QUERY);
  dark.addEventListener("change", onSchemeChange, { signal: context.signal });
  let pollCursor: Iterator<unknown> = pollRules();

  function markDirty(owner: unknown, deep: boolean): void {
    const entry = entries.get(owner as Owner);
    if (!entry) return;
    dirty.set(entry, deep || (dirty.get(entry) ?? false));
    context.requestFlush();
  }

  function track(owner: Owner, id: number, root: Root): TrackedSheet {
    const onSource = () => {
      entry.hasNewSource = true;
      markDirty(owner, false);
    };
    const entry = new TrackedSheet(id, owner, root, () => markDirty(owner, true), onSource);
    entries.set(owner, entry);
    entry.onStale();
    return entry;
  }

  function sync(entry: TrackedSheet, deep: boolean): void {
    const { owner, root, onStale } = entry;
    const sheet = sheetOf(owner);
    const href = sheet?.href;
    const source = () =>
      href ? reader.cachedText(href, entry.onSource)?.text : ((owner as Element).textContent ?? "");
    const origin: RuleOrigin = { root, base: href ?? root.baseURI, source, onStale };
    const rules = sheet ? attempt(() => Array.from(sheet.cssRules)) : [];
    let texts = entry.texts;
    if (rules) {
      const [head, tail] = deep ? [0, 0] : commonEnds(entry.rules, rules);
      const changedTexts = reader.read(rules.slice(head, rules.length - tail), origin);
      texts = texts.slice(0, head).concat(changedTexts, texts.slice(texts.length - tail));
      if (entry.hasNewSource && !deep) {
        const incomplete = rules.filter((rule) => reader.needsSource.has(rule));
        const completed = reader.read(incomplete, origin).values();
        texts = rules.map(
          (rule, i) => (reader.needsSource.has(rule) ? completed.next().value : texts[i]) ?? "",
        );
      }
      entry.hasNewSource = false;
    } else if (deep || sheet !== entry.sheet) {
      texts = reader.readCrossOrigin(href ?? "", origin);
    }
    const media = reader.resolveMedia(mediaOf(sheet), root);
    const [head, tail] = commonEnds(entry.texts, texts);
    const removed = entry.texts.length - head - tail;
    const added = texts.slice(head, texts.length - tail);
    if (removed > 0 || added.length > 0 || media !== entry.media) {
      context.emit([Op.Sheet, entry.id, media, head, removed, added]);
    }
    Object.assign(entry, { sheet, rules: rules ?? [], texts, media, switches: switchesOf(sheet) });
  }

  function adopt(root: Root, next: CSSStyleSheet[]): void {
    const previous = adopted.get(root) ?? [];
    if (previous.length === next.length && previous.every((sheet, i) => sheet === next[i])) return;
    adopted.set(root, next);
    const ids = next.map((sheet) => {
      const entry = entries.get(sheet) ?? track(sheet, context.newId(), root);
      entry.adopterCount++;
      return entry.id;
    });
    if (context.idOf(root)) context.emit([Op.Adopt, context.idOf(root), ids]);
    for (const sheet of previous) {
      const entry = entries.get(sheet);
      if (entry && --entry.adopterCount === 0 && entries.delete(sheet)) context.emit([Op.Remove, [entry.id]]);
    }
  }

  function* pollRules(): Generator<undefined> {
    for (const entry of entries.values()) {
      // Scripts keep hold of rules that they made, and a linked sheet is too large to keep reading.
      for (const rule of entry.sheet?.href ? [] : entry.rules) {
        const [text, previous] = [rule.cssText, entry.polledTexts.get(rule)];
        entry.polledTexts.set(rule, text);
        // On the first pass there is only the sent text to compare with, which may have been rewritten.
        const isVerbatim = !/url\(|@media|@import|: ;/.test(text);
        if (previous === undefined ? isVerbatim && !entry.texts.includes(text) : previous !== text)
          entry.onStale();
        yield;
      }
    }
  }

  /** Makes a hook listener. A constructed sheet arrives adopted by the event's `relatedTarget`. */
  const onSheetEvent =
    (deep: boolean) =>
    (target: Node, { relatedTarget }: FocusEvent) =>
      markDirty((relatedTarget as Element | null)?.shadowRoot?.adoptedStyleSheets[0] ?? target, deep);

  return {
    tags: ["style", "link"],
    element: (element, id) => track(element as Owner, id, element.getRootNode() as Root),
    changed: (element) => markDirty(element, false),
    removed: (element) => entries.delete(element as Owner),
    root(root, signal) {
      if (isDocument(root))
        context.stylePolicy.watch(root, signal, () => resendAttribute("[style]", "style"));
      adopted.set(root, []);
      dirtyRoots.add(root);
      signal.addEventListener("abort", () => {
        if (!context.signal.aborted) adopt(root, []);
        adopted.delete(root);
      });
    },
    events: {
      // Imports may have arrived with the load.
      load: (element) => markDirty(element, true),
      error: (element) => markDirty(element, true),
    },
    hookEvents: {
      [HookEvent.Rules]: onSheetEvent(false),
      [HookEvent.Sheet]: onSheetEvent(true),
      [HookEvent.Adopted](root) {
        dirtyRoots.add(root as Root);
        context.requestFlush();
      },
    },
    flush() {
      if (dirtyRoots.size + dirty.size === 0) return;
      for (const root of dirtyRoots) if (adopted.has(root)) adopt(root, unownedSheets(root));
      dirtyRoots.clear();
      for (const [entry, deep] of dirty) {
        dirty.delete(entry);
        if (entries.get(entry.owner) === entry) sync(entry, deep);
      }
    },
    poll() {
      for (const [root, list] of adopted) {
        if (isDocument(root) || root.adoptedStyleSheets.length !== list.length)
          adopt(root, unownedSheets(root));
      }
      for (const { owner, sheet, rules, switches } of entries.values()) {
        const resized = rules.length > 0 && sheet?.cssRules.length !== rules.length;
        if (sheetOf(owner) !== sheet || resized || switchesOf(sheet) !== switches) markDirty(owner, false);
      }
      for (let i = 0; i < MAX_RULES_PER_POLL; i++) {
        if (!pollCursor.next().done) continue;
        pollCursor = pollRules();
        break;
      }
    },
  };
}
