// The reviews that are open, and the choices that earlier ones made. Both name private text, so neither is synced.
import * as z from "zod/mini";
import type { SiteMap } from "../../../../web/api/site-map";
import { serialQueue } from "../../../../web/util/async";
import { canonicalJson } from "../../../shared/canonical-json";
import { siteOf } from "../../../shared/sites";
import { Collection } from "../../platform/collection";
import { looksLikeGreeting } from "./anonymize";
import { applyReview, Choices, Draft, Edits, notesOf, withChangesOf, withTypedNotes } from "./draft";
import { listStrings } from "./map-strings";

const MAX_DRAFTS = 20;

/** What is remembered of a site's last saved review, by domain. */
const LastReview = z.object({
  ...Choices.shape,
  signedInOnly: Draft.shape.signedInOnly,
  origin: Draft.shape.origin,
});

type NewDraft = Pick<Draft, "source" | "map" | "target" | "base" | "origin" | "hasHubText"> & {
  personal?: string[];
  signedInOnly?: string[];
  /** Further strings that came from signed-in pages, and that nothing was compared with. */
  unchecked?: string[];
};

/** Gives the host at which an app was crawled, which its map must not name. A dotless one may be the app's name. */
const installationHost = ({ map, origin }: NewDraft): string[] =>
  [(map.app && origin && siteOf(origin)) || ""].filter((host) => host.includes("."));

/** Tells the owner that a review has taken in another change, and quotes any text that theirs would replace. */
function describeMerge(theirs: SiteMap, base: SiteMap | undefined, merged: SiteMap): string {
  const conflicts = (["description", "category"] as const)
    .filter((field) => theirs[field] !== (base?.[field] ?? "") && theirs[field] !== merged[field])
    .map((field) => `Its ${field} is now “${theirs[field]}”, which yours would replace.`);
  const taken = conflicts.length > 0 ? "any other changes" : "those changes too";
  return [
    "This map changed while you were reviewing it.",
    ...conflicts,
    `The review now has ${taken}: look it over, and save again.`,
  ].join(" ");
}

export class Drafts {
  readonly #drafts = new Collection("mapDrafts", Draft);
  readonly #lastReviews = new Collection("mapReviews", LastReview);
  readonly #inOrder = serialQueue();

  /** Lists the open reviews, newest first. */
  async list(): Promise<(Draft & { id: string })[]> {
    return (await this.#drafts.list()).sort((a, b) => b.openedAt - a.openedAt);
  }

  get(id: string): Promise<Draft> {
    return this.#inOrder(() => this.#require(id));
  }

  async crawledOrigin(domain: string): Promise<string | undefined> {
    return (await this.#lastReviews.get(domain))?.origin;
  }

  async requireRoom(): Promise<void> {
    if ((await this.list()).length >= MAX_DRAFTS)
      throw new Error(`${MAX_DRAFTS} maps are waiting for your review. Save or discard some first.`);
  }

  /** Opens a review. A crawl takes over an open review of the same site, with its unsaved work. */
  open(fresh: NewDraft): Promise<void> {
    return this.#inOrder(async () => {
      const { source, target } = fresh;
      const all = await this.list();
      const openedAt = Math.max(Date.now(), (all[0]?.openedAt ?? 0) + 1);
      const earlier = all.find((draft) => draft.target === target);
      const reopened = all.find((draft) => draft.target === target && draft.source === source);
      if (reopened && (source === "own" || source === "installed"))
        return this.#drafts.put(reopened.id, { ...reopened, openedAt });
      const replaced = source === "crawl" ? earlier : undefined;
      // A finished crawl is never refused: `requireRoom` is asked before it starts.
      if (source !== "crawl") await this.requireRoom();
      await this.#drafts.put(crypto.randomUUID(), { ...(await this.#prepare(fresh, replaced)), openedAt });
      if (replaced) await this.#drafts.put(replaced.id, null);
    });
  }

  /** Records unsaved work. It does nothing if the review has ended meanwhile. */
  edit(id: string, changes: Partial<Edits>): Promise<void> {
    return this.#inOrder(async () => {
      const draft = await this.#drafts.get(id);
      if (draft) await this.#drafts.put(id, { ...draft, edits: Edits.parse({ ...draft.edits, ...changes }) });
    });
  }

  /**
   * Returns the map that a review has led to. If the stored map has changed since the review began, the review
   * is replaced by one with those changes and this throws, so that nothing is lost, or saved unseen.
   */
  result(id: string, edits: Edits, current: SiteMap | undefined): Promise<SiteMap> {
    return this.#inOrder(async () => {
      const draft = await this.#require(id);
      if (current && canonicalJson(current) !== canonicalJson(draft.base ?? null)) {
        const map = withChangesOf(current, draft.base, withTypedNotes(draft.map, edits));
        const { removed, kept, handle } = edits;
        const erasesEarlier = edits.erasesEarlier || draft.edits.erasesEarlier;
        const merged = { ...draft, map, base: current, edits: { removed, kept, handle, erasesEarlier } };
        await this.#drafts.put(crypto.randomUUID(), merged);
        await this.#drafts.put(id, null);
        throw new Error(describeMerge(current, draft.base, map));
      }
      const { map } = applyReview(draft, edits);
      if (Object.keys(map.pages).length === 0) throw new Error("A map needs a page. Tick at least one.");
      if (draft.map.app && !map.app) throw new Error("An app’s map needs its name and its mark. Tick both.");
      return map;
    });
  }

  /** Ends a review that was saved, and remembers its choices for the site's next one. */
  finish(id: string, { removed, kept }: Choices): Promise<void> {
    return this.#inOrder(async () => {
      const { source, map, signedInOnly, origin } = await this.#require(id);
      if (source !== "installed")
        await this.#lastReviews.put(map.domain, { removed, kept, signedInOnly, origin });
      await this.#drafts.put(id, null);
    });
  }

  discard(id: string): Promise<void> {
    return this.#inOrder(() => this.#drafts.put(id, null));
  }

  async #prepare(
    { unchecked = [], ...fresh }: NewDraft,
    replaced: Draft | undefined,
  ): Promise<Omit<Draft, "openedAt">> {
    const { source } = fresh;
    const last = source === "installed" ? undefined : await this.#lastReviews.get(fresh.map.domain);
    const base = replaced ? replaced.base : fresh.base;
    const previous = replaced?.map ?? base;
    const map =
      source === "crawl" && previous ? { ...previous, ...fresh.map, ...notesOf(previous) } : fresh.map;
    // The owner has seen these before, if only in another browser.
    const savedNotes = Object.values(base ? notesOf(base) : {}).flat() as string[];
    const saved = base && listStrings(base);
    const isNewGreeting = (text: string) => looksLikeGreeting(text) && !saved?.has(text);
    return {
      ...fresh,
      map,
      base,
      origin: fresh.origin ?? last?.origin,
      signedInOnly: [...(fresh.signedInOnly ?? last?.signedInOnly ?? []), ...unchecked],
      personal:
        source === "other"
          ? [...listStrings(map).keys()].filter(isNewGreeting)
          : [...new Set([...(fresh.personal ?? []), ...(replaced?.personal ?? [])])],
      hasHubText: fresh.hasHubText || replaced?.hasHubText,
      edits: replaced?.edits ?? {
        removed: [...new Set([...(last?.removed ?? []), ...installationHost(fresh)])],
        kept: [...new Set([...(last?.kept ?? []), ...(source === "installed" ? [] : savedNotes)])].filter(
          Boolean,
        ),
      },
    };
  }

  async #require(id: string): Promise<Draft> {
    const draft = await this.#drafts.get(id);
    if (!draft) throw new Error("That review has ended.");
    return draft;
  }
}
