// Our capture, through the real extension and relay, beside rrweb in the same Chromium. See docs/performance.md.
import { once } from "node:events";
import { deflateRawSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { WebSocketServer } from "ws";
import { expect, expectState, test } from "../../tests/e2e/harness";
import { REAL_PAGES, serveRealPages } from "../../tests/e2e/harness/real-pages";
import { decodeFrame, Kind, Reassembler } from "../../web/relay/protocol/frame";
import { median, percentile, traceMainThread } from "./trace";
import { measureDelays, timeLateViewer } from "./viewer-timing";
import { churn, recordWithRrweb, table } from "./workloads";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const report = (label: string, figures: Record<string, number>) =>
  console.log(
    `${label}: ${Object.entries(figures)
      .map(([name, value]) => `${name} ${Number(value.toPrecision(3))}`)
      .join(", ")}`,
  );

/** The token of a link without encryption, whose frames a listener can read. */
const plainToken = async (owner): Promise<string> =>
  (await owner.service("account", "createLink", 3600, "Listener", true)).token;

/** A viewer that only listens, so that drawing a mirror takes no core from the page being measured. */
async function listen(newPeer, token: string) {
  const peer = await newPeer("role=viewer", token);
  const reassembler = new Reassembler();
  const heard = { bytes: 0, bodies: [], close: () => peer.close() };
  peer.socket.on("message", (data, isBinary) => {
    const frame = isBinary && decodeFrame(data);
    if (!frame || frame.kind > Kind.Delta) return;
    heard.bytes += data.length;
    heard.bodies.push(reassembler.push(frame) ?? new Uint8Array());
  });
  return heard;
}

async function load(owner, url: string, isBusy: boolean): Promise<Page> {
  const tab = await owner.open(url);
  await tab.waitForTimeout(1200);
  if (isBusy) await tab.evaluate(churn);
  return tab;
}

/** How long each is traced. `busy` is the table page under churn, from before its keyframe. */
const CASES = { vec: 2500, slides: 1500, admin: 1500, busy: 10_000 };
for (const [name, windowMs] of Object.entries(CASES)) {
  test(`capture of ${name}`, async ({ owner, site, newPeer }) => {
    serveRealPages(site);
    const token = await plainToken(owner);
    const sink = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    await once(sink, "listening");
    const runs = { none: [], ours: [], rrweb: [] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const [recorder, results] of Object.entries(runs)) {
        const tab = await load(owner, site.url(REAL_PAGES[name] ?? REAL_PAGES.table), name === "busy");
        let heard = { bytes: 0, bodies: [], close: () => undefined };
        const busy = await traceMainThread(tab, async () => {
          if (recorder === "ours") heard = await listen(newPeer, token);
          else if (recorder === "rrweb") {
            sink.once("connection", (socket) => socket.on("message", (event) => heard.bodies.push(event)));
            await tab.evaluate(recordWithRrweb, `ws://127.0.0.1:${sink.address().port}`);
          }
          await new Promise((done) => setTimeout(done, windowMs));
        });
        await heard.close();
        await tab.close();
        heard.bytes ||= heard.bodies.reduce((sum, body) => sum + deflateRawSync(body).length, 0);
        expect(heard.bytes > 0).toBe(recorder !== "none");
        results.push({ ...busy, bytes: heard.bytes });
      }
    }
    sink.close();
    const of = (recorder, figure) => median(runs[recorder].map((run) => run[figure]));
    for (const [figure, label] of Object.entries({
      total: "main thread ms",
      longest: "longest task ms",
      bytes: "bytes",
    })) {
      const idle = figure === "total" ? of("none", figure) : 0;
      const [ours, theirs] = ["ours", "rrweb"].map((recorder) => of(recorder, figure) - idle);
      report(`${name}, ${label}`, { ours, rrweb: theirs, ratio: ours / theirs });
    }
  });
}

test("a still page", async ({ owner, site, newPeer }) => {
  serveRealPages(site);
  const token = await plainToken(owner);
  const tab = await load(owner, site.url(REAL_PAGES.vec), false);
  const heard = await listen(newPeer, token);
  await tab.waitForTimeout(4000);
  const before = heard.bytes;
  const { total } = await traceMainThread(tab, () => new Promise((done) => setTimeout(done, 10_000)));
  report("vec, still for 10 s", { bytes: heard.bytes - before, "main thread ms": total });
});

test("latency", async ({ owner, site, page }) => {
  serveRealPages(site);
  const link = await owner.makeLink();
  await load(owner, site.url(REAL_PAGES.table), true);
  await page.goto(link);
  await expectState(page, "live");
  await page.waitForTimeout(1000);
  const delays = await measureDelays(page, 10_000);
  report("busy, change to viewer's DOM in ms", {
    changes: delays.length,
    p50: median(delays),
    p95: percentile(delays, 0.95),
  });
});

for (const name of ["admin", "vec"]) {
  test(`a late viewer of ${name}`, async ({ owner, site, page, newViewer }) => {
    serveRealPages(site);
    const link = await owner.makeLink();
    await load(owner, site.url(REAL_PAGES[name]), false);
    await page.goto(link);
    await expectState(page, "live");
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await timeLateViewer(await newViewer(), link));
    report(`${name}, late viewer in ms`, {
      "from dialling": median(times.map((one) => one.fromDialling)),
      "from a cold page load": median(times.map((one) => one.fromLoading)),
    });
  });
}

test("scaling", async ({ owner, site, page, newPeer }) => {
  const [link, token] = [await owner.makeLink(), await plainToken(owner)];
  await page.addInitScript(() => {
    window.drawn = {};
    (function look() {
      const box = document.querySelector("[data-testid=mirror]");
      if (box?.querySelector("iframe")?.contentDocument.querySelector("td"))
        drawn.first ??= performance.now();
      if (box?.dataset.state === "live") drawn.whole = performance.now();
      else requestAnimationFrame(look);
    })();
  });
  for (const elements of [1000, 10_000, 100_000]) {
    const tab = await load(owner, site.page("/", table(elements)), false);
    const totals = [];
    let bytes = 0;
    for (let round = 0; round < Math.min(3, ROUNDS); round++) {
      const isWhole = (heard) => Buffer.concat(heard.bodies).includes("[22]");
      const { total } = await traceMainThread(tab, async () => {
        const heard = await listen(newPeer, token);
        await expect.poll(() => isWhole(heard), { intervals: [50] }).toBe(true);
        bytes = heard.bytes;
        await heard.close();
      });
      totals.push(total);
      await tab.waitForTimeout(1100);
    }
    await page.goto(link);
    await page.waitForFunction(() => window.drawn.whole, null, { polling: 500, timeout: 120_000 });
    const { first, whole } = await page.evaluate(() => window.drawn);
    report(`${elements} elements`, {
      "main thread ms": median(totals),
      bytes,
      "first screen ms": first,
      "whole ms": whole,
    });
    await page.goto("about:blank");
    await tab.close();
  }
});

test("memory over a long stream", async ({ owner, site, page }) => {
  serveRealPages(site);
  const link = await owner.makeLink();
  const tab = await load(owner, site.url(REAL_PAGES.table), true);
  await page.goto(link);
  const measure = async (one: Page) => {
    const session = await one.context().newCDPSession(one);
    for (let i = 0; i < 2; i++) await session.send("HeapProfiler.collectGarbage");
    const { usedSize, embedderHeapUsedSize } = await session.send("Runtime.getHeapUsage");
    return (usedSize + embedderHeapUsedSize) / 2 ** 20;
  };
  for (let sample = 1; sample <= ROUNDS; sample++) {
    await page.waitForTimeout(30_000);
    await expectState(page, "live");
    report(`busy, heap MiB after ${sample * 30} s`, { tab: await measure(tab), viewer: await measure(page) });
  }
});
