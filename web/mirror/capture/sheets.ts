// Style sheets of every kind, kept current as splices of their top-level rules.
import { attempt } from "../../util/attempt";
import { Op } from "../protocol/ops";
import type { Context, Feature, Root } from "./context";
import { DARK, type Origin, RuleReader } from "./css-rules";
import { Signal } from "./signals";
import type { Tree } from "./tree";

/** Rules that one audit reads again, to catch edits through objects that a script already held. */
const AUDIT_RULES = 100;

type Owner = HTMLStyleElement | HTMLLinkElement | CSSStyleSheet;

interface Entry {
  id: number;
  owner: Owner;
  root: Root;
  /** Roots that adopt it, for a constructed sheet. */
  users: number;
  sheet: CSSStyleSheet | null;
  rules: CSSRule[];
  texts: string[];
  media: string;
  /** What each rule printed when the audit last read it. */
  audited: WeakMap<CSSRule, string>;
  /** Has every rule read again. */
  onStale(): void;
}

/** How many items two lists share at the start, and then at the end. */
function commonEnds<T>(a: T[], b: T[]): [number, number] {
  const most = Math.min(a.length, b.length);
  let head = 0;
  while (head < most && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}

const sheetOf = (owner: Owner): CSSStyleSheet | null => ("nodeType" in owner ? owner.sheet : owner);

function mediaOf(owner: Owner, sheet: CSSStyleSheet | null): string {
  const alternate = "relList" in owner && owner.relList.contains("alternate");
  return sheet?.disabled || alternate ? "not all" : (sheet?.media.mediaText ?? "");
}

export function sheets(context: Context, tree: Tree): Feature {
  const entries = new Map<Owner, Entry>();
  const adopted = new Map<Root, CSSStyleSheet[]>();
  /** True where rules that are still in place may have changed too. */
  const due = new Map<Entry, boolean>();
  const dueRoots = new Set<Root>();
  const reader = new RuleReader(context, () => {
    for (const entry of entries.values()) entry.onStale();
  });
  const onSchemeChange = () => {
    for (const root of tree.roots) {
      for (const meta of root.querySelectorAll("meta[name=color-scheme]")) tree.touch(meta, "content");
      for (const element of root.querySelectorAll("[style*=color-scheme]")) tree.touch(element, "style");
    }
    context.wake();
  };
  const dark = context.window.matchMedia(DARK);
  dark.addEventListener("change", onSchemeChange, { signal: context.signal });
  let auditing: Iterator<unknown> = auditRules();

  function mark(owner: unknown, deep: boolean): void {
    const entry = entries.get(owner as Owner);
    if (!entry) return;
    due.set(entry, deep || (due.get(entry) ?? false));
    context.wake();
  }

  function track(owner: Owner, id: number, root: Root): Entry {
    const onStale = () => mark(owner, true);
    const audited = new WeakMap<CSSRule, string>();
    const entry = {
      id,
      owner,
      root,
      users: 0,
      sheet: null,
      rules: [],
      texts: [],
      media: "",
      audited,
      onStale,
    };
    entries.set(owner, entry);
    onStale();
    return entry;
  }

  function sync(entry: Entry, deep: boolean): void {
    const { owner, root, onStale } = entry;
    const sheet = sheetOf(owner);
    const href = sheet?.href;
    const source = () =>
      href ? reader.fetched(href, onStale)?.text : ((owner as Element).textContent ?? "");
    const origin: Origin = { root, base: href ?? root.baseURI, source, onStale };
    const rules = sheet ? attempt(() => Array.from(sheet.cssRules)) : [];
    let texts = entry.texts;
    if (rules) {
      const [head, tail] = deep ? [0, 0] : commonEnds(entry.rules, rules);
      const fresh = reader.read(rules.slice(head, rules.length - tail), origin);
      texts = texts.slice(0, head).concat(fresh, texts.slice(texts.length - tail));
    } else if (deep || sheet !== entry.sheet) {
      texts = reader.readForeign(href ?? "", origin);
    }
    const media = reader.settleMedia(mediaOf(owner, sheet));
    const [head, tail] = commonEnds(entry.texts, texts);
    const removed = entry.texts.length - head - tail;
    const added = texts.slice(head, texts.length - tail);
    if (removed > 0 || added.length > 0 || media !== entry.media) {
      context.emit([Op.Sheet, entry.id, media, head, removed, added]);
    }
    Object.assign(entry, { sheet, rules: rules ?? [], texts, media });
  }

  function adopt(root: Root, next: CSSStyleSheet[]): void {
    const former = adopted.get(root) ?? [];
    if (former.length === next.length && former.every((sheet, i) => sheet === next[i])) return;
    adopted.set(root, next);
    const ids = next.map((sheet) => {
      const entry = entries.get(sheet) ?? track(sheet, context.newId(), root);
      entry.users++;
      return entry.id;
    });
    if (context.idOf(root)) context.emit([Op.Adopt, context.idOf(root), ids]);
    for (const sheet of former) {
      const entry = entries.get(sheet);
      if (entry && --entry.users === 0 && entries.delete(sheet)) context.emit([Op.Remove, [entry.id]]);
    }
  }

  function* auditRules(): Generator<undefined> {
    for (const entry of entries.values()) {
      // Scripts keep hold of rules that they made, and a linked sheet is too large to keep reading.
      for (const rule of entry.sheet?.href ? [] : entry.rules) {
        const [text, former] = [rule.cssText, entry.audited.get(rule)];
        entry.audited.set(rule, text);
        // On the first pass there is only the sent text to compare with, which may have been rewritten.
        const plain = !/url\(|@media|@import|: ;/.test(text);
        if (former === undefined ? plain && !entry.texts.includes(text) : former !== text) entry.onStale();
        yield;
      }
    }
  }

  /** A constructed sheet comes adopted by a carrier. */
  const signalled =
    (deep: boolean) =>
    (target: Node, { relatedTarget }: FocusEvent) =>
      mark((relatedTarget as Element | null)?.shadowRoot?.adoptedStyleSheets[0] ?? target, deep);

  return {
    tags: ["style", "link"],
    element: (element, id) => track(element as Owner, id, element.getRootNode() as Root),
    changed: (element) => mark(element, false),
    forget: (element) => entries.delete(element as Owner),
    root(root, signal) {
      adopted.set(root, []);
      dueRoots.add(root);
      signal.addEventListener("abort", () => {
        if (!context.signal.aborted) adopt(root, []);
        adopted.delete(root);
      });
    },
    // Imports may have arrived with the load.
    events: { load: (element) => mark(element, true), error: (element) => mark(element, true) },
    signals: {
      [Signal.Rules]: signalled(false),
      [Signal.Sheet]: signalled(true),
      [Signal.Adopted](root) {
        dueRoots.add(root as Root);
        context.wake();
      },
    },
    flush() {
      for (const root of dueRoots) if (adopted.has(root)) adopt(root, [...root.adoptedStyleSheets]);
      dueRoots.clear();
      for (const [entry, deep] of due) {
        due.delete(entry);
        if (entries.get(entry.owner) === entry) sync(entry, deep);
      }
    },
    audit() {
      for (const [root, list] of adopted) {
        if (root.adoptedStyleSheets.length !== list.length) adopt(root, [...root.adoptedStyleSheets]);
      }
      for (const { owner, sheet, rules } of entries.values()) {
        const resized = rules.length > 0 && sheet?.cssRules.length !== rules.length;
        if (sheetOf(owner) !== sheet || resized) mark(owner, false);
      }
      for (let i = 0; i < AUDIT_RULES; i++) {
        if (!auditing.next().done) continue;
        auditing = auditRules();
        break;
      }
    },
  };
}
