// Takes the tint of translucent boxes out of a screenshot of a canvas.
import type { CanvasVisibility } from "../../../web/mirror/capture/canvas-visibility";

/** Undoes the blending of each cover in `crop`, which shows the canvas's box. */
export function removeCovers(crop: OffscreenCanvas, { box, covers }: CanvasVisibility): void {
  if (covers.length === 0) return;
  const pen = crop.getContext("2d") as OffscreenCanvasRenderingContext2D;
  const image = pen.getImageData(0, 0, crop.width, crop.height);
  const { data, width, height } = image;
  const toPixel = (offset: number, length: number, pixels: number) =>
    Math.min(pixels, Math.max(0, Math.round((offset * pixels) / length)));
  const column = (x: number) => toPixel(x - box[0], box[2], width);
  const row = (y: number) => toPixel(y - box[1], box[3], height);
  for (const {
    box: [x, y, across, down],
    color,
  } of covers) {
    const [alpha = 0, left, right] = [color[3], column(x), column(x + across)];
    for (let line = row(y); line < row(y + down); line++) {
      for (let at = (line * width + left) * 4; at < (line * width + right) * 4; at++) {
        if (at % 4 !== 3) data[at] = ((data[at] ?? 0) - alpha * (color[at % 4] ?? 0)) / (1 - alpha);
      }
    }
  }
  pen.putImageData(image, 0, 0);
}
