// How long a viewer takes to show a change, and to show a page that is already being shared.
import type { Page } from "@playwright/test";
import { expectState } from "../../tests/e2e/harness";

/** Watches a mirror of the page under `churn`. Returns each round's time to the viewer's DOM, in milliseconds. */
export const measureDelays = (viewer: Page, durationMs: number): Promise<number[]> =>
  viewer.evaluate(async (durationMs) => {
    const caption = document.querySelector("iframe").contentDocument.querySelector("h1");
    const found = [];
    let last = Number(caption.textContent);
    const observer = new MutationObserver(() => {
      const [stamp, now] = [Number(caption.textContent), performance.timeOrigin + performance.now()];
      // Rounds that were merged into this one count too, from when they were due.
      for (let at = stamp; at > last + 10; at -= 20) found.push(now - at);
      last = stamp;
    });
    observer.observe(caption, { characterData: true, subtree: true });
    await new Promise((done) => setTimeout(done, durationMs));
    observer.disconnect();
    return found;
  }, durationMs);

/** Opens `link` in a new viewer, and closes that. Returns the milliseconds until it was Live. */
export async function timeLateViewer(late: Page, link: string) {
  await late.addInitScript(() => {
    const { WebSocket } = window;
    window.WebSocket = new Proxy(WebSocket, {
      construct(_, args) {
        window.dialled = performance.now();
        return new WebSocket(...args);
      },
    });
    const check = () =>
      document.querySelector("[data-state=live]") &&
      Object.assign(window, { shown: window.shown ?? performance.now() });
    new MutationObserver(check).observe(document, { subtree: true, attributeFilter: ["data-state"] });
  });
  await late.waitForTimeout(1000);
  await late.goto(link);
  await late.waitForTimeout(1500);
  await expectState(late, "live");
  const times = await late.evaluate(() => ({ fromDialling: shown - dialled, fromLoading: shown }));
  await late.close();
  return times;
}
