// Reads what is known of a site for the model's prompt: the user's notes, its guide, its map and matching memories.
import { siteOf } from "../../../shared/sites";
import type { Result } from "../../dispatch/tool";
import { cutWithNotice, wrapUntrusted } from "./prompt";
import type { Run } from "./run";

const MAX_KNOWLEDGE_CHARS = 6000;

/** A memory's text, with its site if that is another, and its latest outcome if that was bad. */
function forPrompt({ text, metadata }: Result, site: string): Result {
  const { domain, outcome } = metadata as Result;
  const hasWorked = outcome === "worked" || outcome === "completed";
  return { text, site: domain === site ? undefined : domain, lastOutcome: hasWorked ? undefined : outcome };
}

export class SiteKnowledge {
  #known: { url: unknown; origin: string; guide: string; memories: string[] } | undefined;

  constructor(
    private readonly run: Run,
    /** Calls a tool without recording a step. */
    private readonly read: (name: string, args: Result) => Promise<Result>,
  ) {}

  /**
   * Returns the prompt's sections for a page. The model is sent each distinct section once. The memories are
   * read once for an origin, and the guide for each address, since a site's app may show only after its login page.
   */
  async sectionsFor(url: unknown): Promise<string[]> {
    // A page that could not be read, as when it is busy, has no address but is still on its site.
    if (!this.#known || (url !== undefined && this.#known.url !== url)) {
      const site = (typeof url === "string" && siteOf(url)) || "";
      const origin = site && /^https?:/.test(String(url)) ? new URL(String(url)).origin : site;
      const [guide, memories] = await Promise.all([
        this.#readGuide(site),
        this.#known?.origin === origin ? this.#known.memories : this.#readMemories(site, origin),
      ]);
      this.#known = { url, origin, guide, memories };
    }
    return [this.#known.guide, ...this.#known.memories].filter(Boolean);
  }

  async #readGuide(site: string): Promise<string> {
    const { guide } = await this.read("get_site_guide", { domain: site, task: this.run.view.task });
    return guide ? this.#section("site guide and map", guide) : "";
  }

  /** Returns the sections of the memories that match, and of the user's notes. */
  async #readMemories(site: string, origin: string): Promise<string[]> {
    const searches = await Promise.all([
      this.read("search_memory", { query: this.run.view.task, domain: origin || undefined }),
      // A fact about a site helps a task that shares no word with it.
      site ? this.read("search_memory", { query: "", domain: origin }) : undefined,
    ]);
    const found = searches.flatMap((search) => (search?.results ?? []) as Result[]);
    const memories = [...new Map(found.map((memory) => [memory.id, forPrompt(memory, site)])).values()];
    // Notes go whole and outside the untrusted tags, since they are the user's own words.
    const notes = (searches[0].noteSections ?? []) as string[];
    return [memories.length > 0 ? this.#section("memory", memories) : "", ...notes];
  }

  #section(source: string, value: unknown): string {
    const maxChars = Math.min(MAX_KNOWLEDGE_CHARS, this.run.budget / 10);
    return wrapUntrusted(this.run.nonce, source, cutWithNotice(JSON.stringify(value), maxChars));
  }
}
