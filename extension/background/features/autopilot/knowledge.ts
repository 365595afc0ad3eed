// Gathers what is already known of a site and a task, for the model's prompt.
import type { Result } from "../../dispatch/tool";
import { wrapUntrusted } from "./prompt";
import type { Run } from "./run";

const MAX_SECTION_CHARS = 6000;

/** Returns the site's guide and map, and the matching memories, as untrusted text. `site` may be empty. */
export async function loadKnowledge(
  { nonce, view, budget }: Run,
  site: string,
  callTool: (name: string, args: Result) => Promise<Result>,
): Promise<string> {
  const [{ guide }, ...searches] = await Promise.all([
    callTool("get_site_guide", { domain: site, task: view.task }),
    callTool("search_memory", { query: view.task, domain: site || undefined }),
    // What was learned of a site helps a task that shares no word with it.
    site ? callTool("search_memory", { query: "", domain: site }) : undefined,
  ]);
  const found = searches.flatMap((search) => (search?.results ?? []) as Result[]);
  const memories = [...new Map(found.map(({ id, ...memory }) => [id, memory])).values()];
  const maxChars = Math.min(MAX_SECTION_CHARS, budget / 10);
  const section = (source: string, value: unknown) =>
    value ? `${wrapUntrusted(nonce, source, JSON.stringify(value).slice(0, maxChars))}\n` : "";
  return section("site guide and map", guide) + section("memory", memories.length > 0 && memories);
}
