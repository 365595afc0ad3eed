// Finds the site maps in a file that the user chose, and makes of each a request for the hub to check.
import * as z from "zod/mini";
import { attempt } from "../util/attempt";
import { readTextFile } from "../util/bytes";

const MAX_FILE_BYTES = 32 << 20;
/** The keys that the hub reads in a stock crawl. The others, such as the pages' text, make up most of its size. */
const CRAWL_KEYS = [
  ...["domain", "startTime", "pages", "url", "title", "depth", "internalLinks", "text"],
  ...["navigation", "items", "href", "forms", "action", "fields", "inputs", "name", "id", "type"],
  ...["interactiveElements", "selectors", "attributes"],
  ...["keySelectors", "selector", "elementType", "purpose", "reliability"],
];

const StockCrawl = z.object({ pages: z.array(z.unknown()) });
/** One of stock FSB's memory records that holds a site map. */
export const StockMapRecord = z.object({
  typeData: z.object({
    sitePattern: z.looseObject({
      domain: z.catch(z.string(), ""),
      pages: z.record(z.string(), z.unknown()),
    }),
  }),
});

export interface MapInFile {
  /** What to send to the hub. */
  body: Blob;
  /** Tells a memory export's maps apart. */
  summary?: { domain: string; pageCount: number; crawledAt?: number };
}

/** Lists the maps in parsed JSON. It is empty unless that is a memory export with maps, or a stock crawl. */
export function stockMaps(json: unknown): MapInFile[] {
  if (StockCrawl.safeParse(json).success) return [{ body: new Blob([JSON.stringify(json, CRAWL_KEYS)]) }];
  return (Array.isArray(json) ? json : []).flatMap((entry) => {
    const record = StockMapRecord.safeParse(entry).data;
    if (!record) return [];
    const { domain, pages, crawledAt } = record.typeData.sitePattern;
    const summary = {
      domain,
      pageCount: Object.keys(pages).length,
      crawledAt: typeof crawledAt === "number" ? crawledAt : undefined,
    };
    return { body: new Blob([JSON.stringify(record)]), summary };
  });
}

/** Lists the maps in a file. Any other kind of file goes to the hub as it is, which says what is wrong with it. */
export async function mapsInFile(file: Blob): Promise<MapInFile[]> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`The file is over the limit of ${MAX_FILE_BYTES >> 20} MiB.`);
  const text = await readTextFile(file);
  const json: unknown = attempt(() => JSON.parse(text));
  const maps = stockMaps(json);
  if (maps.length > 0) return maps;
  if (Array.isArray(json)) throw new Error("The file holds no site map. To import memories, open Memory.");
  return [{ body: file }];
}
