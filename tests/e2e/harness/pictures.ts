// Looking at the pictures that a viewer gets in picture mode.
import { expect, type Page } from "@playwright/test";

export const pictureButton = (viewer: Page) => viewer.getByRole("button", { name: "Picture" });

export async function expectMode(viewer: Page, mode: "dom" | "picture") {
  await expect(viewer.locator(`[data-testid=mirror][data-mode=${mode}][data-state=live]`)).toBeVisible();
}

/** The colour of the picture at a point of a tab that is 1280 pixels wide, without the noise of compression. */
export const colourAt = (viewer: Page, x: number, y: number) => () =>
  viewer.getByRole("img", { name: "Picture of the shared tab" }).evaluate(
    (canvas, point) => {
      const [x, y] = point.map((at) => (at * canvas.width) / 1280);
      const [...rgb] = canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3);
      return rgb.map((part) => Math.min(255, Math.round(part / 32) * 32)).join();
    },
    [x, y],
  );

/** Keeps the number of images that the viewer decodes, and of the red pixels in them. Call it before it loads. */
export const countRed = (viewer: Page) =>
  viewer.addInitScript(() => {
    window.seen = { images: 0, red: 0 };
    const decode = createImageBitmap;
    window.createImageBitmap = async (...args) => {
      const bitmap = await decode(...args);
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context.drawImage(bitmap, 0, 0);
      const { data } = context.getImageData(0, 0, bitmap.width, bitmap.height);
      for (let at = 0; at < data.length; at += 4) if (data[at] - data[at + 1] > 80) seen.red++;
      seen.images++;
      return bitmap;
    };
  });

export const seenBy = (viewer: Page): Promise<{ images: number; red: number }> =>
  viewer.evaluate(() => window.seen);
