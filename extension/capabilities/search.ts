// Finds recipes by the words of a wish.
import MiniSearch from "minisearch";
import { wordsOf } from "../memory/words";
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

export interface Searchable {
  slug: string;
  recipe: Recipe;
}

const stem = (word: string): string => word.replace(/(?<=...)(ies|ing|ed|es|(?<!s)s|e|y)$/, "");
const tokenize = (text: string): string[] => [...wordsOf(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"))];

const FIELDS: Record<string, (one: Searchable) => string> = {
  slug: ({ slug }) => slug,
  title: ({ recipe }) => recipe.description?.split(". ")[0] ?? "",
  description: ({ recipe }) => recipe.description ?? "",
  address: ({ recipe }) => `${new URL(recipe.origin).hostname} ${recipe.endpoint}`,
  verbs: ({ recipe }) => VERBS[recipe.method],
};

export class Index {
  readonly #origins: Map<string, string>;
  readonly #words = new MiniSearch<Searchable>({
    idField: "slug",
    fields: Object.keys(FIELDS),
    extractField: (one, field) => FIELDS[field]?.(one) ?? "",
    tokenize,
    processTerm: stem,
  });

  constructor(all: Searchable[]) {
    this.#origins = new Map(all.map(({ slug, recipe }) => [slug, recipe.origin]));
    this.#words.addAll(all);
  }

  /** Best first. Recipes of `origin` are favoured. */
  find(query: string, origin?: string): { slug: string; score: number }[] {
    const hits = this.#words.search(query, {
      tokenize: (text) => tokenize(text).slice(0, MAX_QUERY_WORDS),
      boost: { slug: 2, title: 3 },
      prefix: (term) => term.length > 2,
      fuzzy: (term) => term.length > 4 && 0.2,
      boostDocument: (slug) => (this.#origins.get(slug) === origin ? ORIGIN_BOOST : 1),
    });
    return hits.map(({ id, score }) => ({ slug: id, score: Math.round(score * 100) / 100 }));
  }
}
