// Lists the files that a script's FontFace may have been made from, the most likely first.
import { urlsIn } from "../css";
import type { Context } from "./context";
import { familyOf } from "./font-matching";
import type { FontSource } from "./hook-events";

/** How many files of each sort are kept or tried: from hooks, from the page's loads, and from its scripts. */
const MAX_FILES = 64;
const FONT_FILE = /\.(woff2?|[ot]tf|ttc)([?#]|$)/i;
/** The types of a response that may be a font. Chrome gives "" for most that are. */
const MAY_BE_FONT = /^$|font|octet-stream/;
/** A WOFF, WOFF2, TrueType or OpenType file in Base64. */
const BASE64_FONT = /(?:d09G[RM]|AAEAAAA|T1RUTw)[\w+/]{200}[\w+/]*={0,2}/g;

type Load = PerformanceResourceTiming & { contentType?: string };

export class FontFiles {
  readonly #reported: { family: string; file: Blob | string }[] = [];
  /** What each URL held, so that none is read twice. */
  readonly #read = new Map<string, Promise<Blob | undefined>>();

  constructor(private readonly context: Context) {}

  /** Keeps what a hook saw a face being made from. A URL counts only once the page is seen to load it. */
  report({ family, source }: FontSource): void {
    const files =
      typeof source === "string"
        ? urlsIn(source).filter((url) => /^(data|blob):/.test(url))
        : [new Blob([source])];
    for (const file of files) {
      // A blob URL may be revoked soon.
      if (typeof file === "string") void this.#fetch(file, true);
      this.#reported.unshift({ family: familyOf({ family }), file });
    }
    this.#reported.splice(MAX_FILES);
  }

  async *candidates(face: FontFace, document: Document): AsyncGenerator<Blob | undefined> {
    const { reader } = this.context.resources;
    for (const { family, file } of [...this.#reported]) {
      if (family === familyOf(face)) yield typeof file === "string" ? await this.#fetch(file, true) : file;
    }
    const loads: Load[] = this.context.resources.loads().reverse();
    const possible = loads.filter(
      ({ name, initiatorType, responseStatus, contentType = "" }) =>
        // The status of another origin's response is known only with CORS, which fonts need and images lack.
        responseStatus === 200 &&
        MAY_BE_FONT.test(contentType) &&
        (FONT_FILE.test(name) || /^(css|link|other|fetch|xmlhttprequest)$/.test(initiatorType)),
    );
    // Only what is known to be a font may be requested again. CSS loads images too, and those have a type.
    const isFont = ({ name, initiatorType, contentType }: Load) =>
      FONT_FILE.test(name) ||
      contentType?.includes("font") ||
      (initiatorType === "css" && contentType === "");
    for (const { name } of possible.filter(isFont).slice(0, MAX_FILES)) yield await this.#fetch(name, true);
    const others = possible.filter((load) => !isFont(load) && reader.isSameOrigin(load.name));
    for (const { name } of others.slice(0, MAX_FILES)) yield await this.#fetch(name, false);

    for (const script of [...document.scripts].slice(0, MAX_FILES)) {
      const text = script.src ? await (await reader.fromCache(script.src))?.text() : script.text;
      for (const base64 of text?.match(BASE64_FONT) ?? [])
        yield await reader.fromCache(`data:;base64,${base64}`);
    }
  }

  #fetch(url: string, mayRequest: boolean): Promise<Blob | undefined> {
    const { reader } = this.context.resources;
    const read = async () => (mayRequest ? (await reader.fetch(url))?.blob() : reader.fromCache(url));
    const file = this.#read.get(url) ?? read().catch(() => undefined);
    if (this.#read.size >= MAX_FILES * 3) this.#read.delete(this.#read.keys().next().value ?? "");
    this.#read.set(url, file);
    return file;
  }
}
