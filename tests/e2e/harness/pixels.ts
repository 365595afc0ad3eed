// Comparing a mirror with its source.
import type { Page } from "@playwright/test";
import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";

type Box = { x: number; y: number; width: number; height: number } | null;

/** The share of pixels that differ between two screenshots, leaving out `masks`. */
export function differingPercent(a: Buffer, b: Buffer, masks: Box[] = []): number {
  const [first, second] = [a, b].map((png) => PNG.sync.read(png));
  const { width, height } = first;
  for (const box of masks.filter((one) => one !== null)) {
    for (let y = Math.floor(box.y); y < box.y + box.height; y++) {
      const row = [box.x, box.x + box.width].map((x) => (y * width + Math.round(x)) * 4);
      for (const { data } of [first, second]) data.fill(255, ...row);
    }
  }
  return (
    (100 * pixelmatch(first.data, second.data, null, width, height, { threshold: 0.1 })) / (width * height)
  );
}

/** All text that a viewer's mirror draws, in shadow roots and frames too. */
export function visibleText(viewer: Page): Promise<string> {
  return viewer.evaluate(() => {
    const read = (node): string => {
      if (node.nodeType === Node.TEXT_NODE)
        return (node.parentElement?.checkVisibility() ?? true) ? node.data : "";
      return [node.shadowRoot, node.contentDocument, ...node.childNodes]
        .map((one) => (one ? read(one) : ""))
        .join("");
    };
    return read(document.querySelector("[data-testid=mirror] iframe"));
  });
}
