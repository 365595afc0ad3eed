// Canvases, sent as pictures when they are drawn on, at a bounded rate. Those that no hook hears
// about, such as a worker's, are looked at in turn, and those that cannot be read are photographed.
import { Op } from "../protocol/ops";
import { exposureOf } from "./canvas-visibility";
import type { Context, Feature } from "./context";
import { encodePicture, glance } from "./pictures";
import { Signal } from "./signals";
import type { Tree } from "./tree";

const MIN_GAP_MS = 100;
/** All canvases together are paced to about 1 MB a second. */
const BYTES_PER_MS = 1000;
const GLANCES_PER_AUDIT = 4;
const MAX_PIXELS = 4096 * 4096;

interface Entry {
  resource: number;
  size: string;
  /** WebGL clears its buffer once shown, so each frame is copied as it is drawn. */
  copy?: Promise<ImageBitmap | undefined>;
  isHeard?: boolean;
  glanced?: string;
  /** For one that cannot be read, the share of it that the latest photograph shows. */
  photographed?: number;
}

export function canvases(context: Context, tree: Tree): Feature {
  const entries = new Map<HTMLCanvasElement, Entry>();
  const due = new Set<HTMLCanvasElement>();
  let busy = false;
  let isPhotographing = false;

  function mark(canvas: Node): void {
    if (!entries.has(canvas as HTMLCanvasElement)) return;
    due.add(canvas as HTMLCanvasElement);
    if (!busy) context.wake();
  }

  async function paint(canvas: HTMLCanvasElement, entry: Entry): Promise<number> {
    const { width, height } = canvas;
    const { copy } = entry;
    entry.copy = undefined;
    // Text drawn on a canvas cannot be masked, so the canvas stays blank.
    if (width * height > MAX_PIXELS || context.privacy.isMasked(canvas)) return 0;
    const bitmap = await copy;
    const picture = await encodePicture(bitmap ?? canvas, width, height);
    bitmap?.close();
    // WebGL that was drawn before we listened reads as blank.
    if (!entry.isHeard) entry.glanced = glance(canvas);
    entry.photographed = !picture || (!entry.isHeard && entry.glanced === "") ? 0 : undefined;
    if (picture && !context.signal.aborted) context.host.supply(entry.resource, picture);
    return picture?.size ?? 0;
  }

  function heard(canvas: Node): void {
    const entry = entries.get(canvas as HTMLCanvasElement);
    if (entry) entry.isHeard = true;
    mark(canvas);
  }

  async function look(canvas: HTMLCanvasElement, entry: Entry): Promise<void> {
    if (!entry.isHeard && entry.glanced !== undefined && entry.glanced !== glance(canvas)) mark(canvas);
    const { photographed } = entry;
    if (photographed === undefined || photographed === 1 || isPhotographing || !context.host.photograph)
      return;
    const share = exposureOf(canvas, context, tree.ids.keys())?.share ?? 0;
    if (share <= photographed) return;
    [isPhotographing, entry.photographed] = [true, share];
    const isTaken = await context.host.photograph(context.idOf(canvas), entry.resource);
    isPhotographing = false;
    // It may have been drawn on meanwhile, and then the photograph must not be the last word.
    if (entry.photographed === undefined) mark(canvas);
    else if (!isTaken) entry.photographed = photographed;
  }

  async function paintAll(): Promise<void> {
    const round = [...due];
    due.clear();
    let bytes = 0;
    for (const canvas of round) {
      const entry = entries.get(canvas);
      if (entry) bytes += await paint(canvas, entry);
    }
    setTimeout(
      () => {
        busy = false;
        if (due.size > 0) context.wake();
      },
      Math.max(MIN_GAP_MS, bytes / BYTES_PER_MS),
    );
  }

  return {
    tags: ["canvas"],
    element(canvas) {
      entries.set(canvas as HTMLCanvasElement, { resource: context.resources.reserve(), size: "" });
      mark(canvas);
    },
    forget: (canvas) => entries.delete(canvas as HTMLCanvasElement),
    signals: {
      [Signal.Canvas]: heard,
      [Signal.WebGl](canvas) {
        const entry = entries.get(canvas as HTMLCanvasElement);
        if (!entry) return;
        void entry.copy?.then((former) => former?.close());
        entry.copy = createImageBitmap(canvas as HTMLCanvasElement).catch(() => undefined);
        heard(canvas);
      },
    },
    changed(element) {
      const canvas = element as HTMLCanvasElement;
      if (entries.get(canvas)?.size !== `${canvas.width} ${canvas.height}`) mark(canvas);
    },
    audit() {
      const unsure = [...entries].filter(([, entry]) => !entry.isHeard || entry.photographed !== undefined);
      for (const [canvas, entry] of unsure.slice(0, GLANCES_PER_AUDIT)) {
        entries.delete(canvas);
        entries.set(canvas, entry);
        void look(canvas, entry);
      }
    },
    flush() {
      for (const canvas of due) {
        const entry = entries.get(canvas);
        const size = `${canvas.width} ${canvas.height}`;
        if (!entry || entry.size === size) continue;
        entry.size = size;
        context.emit([Op.Paint, context.idOf(canvas), entry.resource, canvas.width, canvas.height]);
      }
      if (busy || due.size === 0) return;
      busy = true;
      context.afterSend(() => void paintAll());
    },
  };
}
