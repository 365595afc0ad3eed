// A full-text index of recipes, searched by a description of what the caller wants done.
import MiniSearch from "minisearch";
import { wordsOf } from "../memory/tokenize";
import type { Recipe } from "./recipe";

const MAX_QUERY_WORDS = 30;
const ORIGIN_BOOST = 2;
/** What people say when they want each method. */
const VERBS: Record<Recipe["method"], string> = {
  GET: "get list show read view fetch see find",
  POST: "create add new make start",
  PUT: "set save replace update",
  PATCH: "update edit change rename",
  DELETE: "delete remove",
};

interface SearchItem {
  slug: string;
  recipe: Pick<Recipe, "origin" | "description"> & Partial<Pick<Recipe, "endpoint" | "method">>;
}

const stem = (word: string): string => word.replace(/(?<=...)(ies|ing|ed|es|(?<!s)s|e|y)$/, "");
const tokenize = (text: string): string[] => [...wordsOf(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"))];

const titleOf = ({ recipe }: SearchItem): string => recipe.description?.split(". ")[0] ?? "";

const FIELDS: Record<string, (item: SearchItem) => string> = {
  slug: ({ slug }) => slug,
  title: titleOf,
  description: ({ recipe }) => recipe.description ?? "",
  address: ({ recipe }) => `${new URL(recipe.origin).hostname} ${recipe.endpoint ?? ""}`,
  verbs: ({ recipe }) => (recipe.method ? VERBS[recipe.method] : ""),
};

export class RecipeIndex<Item extends SearchItem> {
  readonly #bySlug = new Map<string, { item: Item; titleWords: number }>();
  readonly #index = new MiniSearch<SearchItem>({
    idField: "slug",
    fields: Object.keys(FIELDS),
    extractField: (item, field) => FIELDS[field]?.(item) ?? "",
    tokenize,
    processTerm: stem,
  });

  constructor(all: Item[]) {
    this.#add(all);
  }

  /** Searches the recipes, with `extra` among them this once, best first. Those of `origin` rank higher. */
  find(query: string, origin?: string, extra: Item[] = []): (Item & { score: number })[] {
    this.#add(extra);
    const hits = this.#search(query, origin);
    this.#index.removeAll(extra);
    for (const { slug } of extra) this.#bySlug.delete(slug);
    return hits;
  }

  #add(items: Item[]): void {
    for (const item of items)
      this.#bySlug.set(item.slug, { item, titleWords: tokenize(titleOf(item)).length });
    this.#index.addAll(items);
  }

  #search(query: string, origin?: string): (Item & { score: number })[] {
    const hits = this.#index.search(query, {
      tokenize: (text) => tokenize(text).slice(0, MAX_QUERY_WORDS),
      boost: { slug: 2, title: 3 },
      prefix: (term) => term.length > 2,
      fuzzy: (term) => term.length > 4 && 0.3,
      boostDocument: (slug) => (this.#bySlug.get(slug)?.item.recipe.origin === origin ? ORIGIN_BOOST : 1),
    });
    const scored = hits.flatMap(({ id, score, match }) => {
      const { item, titleWords } = this.#bySlug.get(id) ?? {};
      // Of many titles that hold the query's words, the one that says little else is the one meant.
      const matched = Object.values(match).filter((fields) => fields.includes("title")).length;
      const share = matched / (titleWords || 1);
      return item ? { ...item, score: Math.round(score * (1 + share ** 2) * 100) / 100 } : [];
    });
    return scored.sort((a, b) => b.score - a.score);
  }
}
