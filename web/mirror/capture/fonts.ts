// Tracks the fonts that scripts add to a document, change and delete. A FontFace does not expose its source, so
// it is identified by comparing what it draws with each file that it may have been made from.
import { attempt } from "../../util/attempt";
import { isDocument } from "../dom";
import { Op, resourceUrl } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { FontFiles } from "./font-files";
import { drawsAs, fontFaceRule, fontKey } from "./font-matching";
import { FONT_EVENT } from "./hook-events";

export function trackFonts(context: Context): Feature {
  /** The rules that each document has been sent. */
  const sent = new Map<Document, string[]>();
  const files = new FontFiles(context);
  /** The resource of each face that has been looked into, or 0 if its file was not found. */
  const resources = new WeakMap<FontFace, number>();
  let isBusy = false;

  async function identify(document: Document, face: FontFace): Promise<number> {
    for await (const file of files.candidates(face, document)) {
      if (context.signal.aborted) break;
      if (!file || !(await drawsAs(document, face, file))) continue;
      const resource = context.resources.reserve();
      context.afterSend(() => context.host.supply(resource, file));
      return resource;
    }
    return 0;
  }

  function sendRules(document: Document): void {
    const before = sent.get(document);
    if (!before) return;
    const rules = [...document.fonts].flatMap((face) => {
      const resource = resources.get(face);
      return resource ? fontFaceRule(face, resourceUrl(resource)) : [];
    });
    const id = context.idOf(document);
    for (const rule of before) if (!rules.includes(rule)) context.emit([Op.RemoveFont, id, rule]);
    for (const rule of rules) if (!before.includes(rule)) context.emit([Op.Font, id, rule]);
    sent.set(document, rules);
  }

  async function check(): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    for (const document of sent.keys()) {
      for (const face of [...document.fonts]) {
        if (face.status !== "loaded" || resources.has(face) || context.declaredFonts.has(fontKey(face)))
          continue;
        resources.set(face, await identify(document, face).catch(() => 0));
      }
      sendRules(document);
    }
    isBusy = false;
  }

  return {
    root(root, signal) {
      if (!isDocument(root)) return;
      sent.set(root, []);
      const onFont = (event: Event) => attempt(() => files.report((event as CustomEvent).detail));
      root.addEventListener(FONT_EVENT, onFont, { signal });
      signal.addEventListener("abort", () => sent.delete(root));
    },
    poll: () => void check(),
  };
}
