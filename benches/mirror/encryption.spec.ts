// What encryption costs: an encrypted viewer of the busy page beside a plain one. See docs/performance.md.
import { readdirSync, readFileSync } from "node:fs";
import { expect, expectState, test } from "../../tests/e2e/harness";
import { REAL_PAGES, serveRealPages } from "../../tests/e2e/harness/real-pages";
import { freePort } from "../../tests/e2e/harness/server";
import { Flag, Kind } from "../../web/relay/protocol/frame";
import { median, percentile, traceMainThread } from "./trace";
import { measureDelays, timeLateViewer } from "./viewer-timing";
import { churn } from "./workloads";

const ROUNDS = Number(process.env.ROUNDS ?? 6);
const DURATION_MS = Number(process.env.DURATION_SECONDS ?? 10) * 1000;
const MAX_ADDED_LATENCY_MS = 5;
const MAX_ADDED_BYTES = 0.05;
/** Two CPU times count as equal within this share, or within the range of the plain rounds. */
const CPU_NOISE = 0.03;

/** Runs in the viewer: notes the kind, flags and size of each message, with its WebSocket header. */
function countMessages(): void {
  window.received = [];
  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => {
        const isText = typeof data === "string";
        const bytes = isText ? new TextEncoder().encode(data) : new Uint8Array(data);
        const size = bytes.length + (bytes.length < 126 ? 2 : bytes.length < 65_536 ? 4 : 10);
        received.push(isText ? { size } : { kind: bytes[1], flags: bytes[3], size });
      });
    }
  };
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const bytesOf = (messages): number => sum(messages.map(({ size }) => size));

/** The CPU time of each of a process's threads, in milliseconds. */
function threadTimes(pid: number): Map<string, number> {
  const read = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return new Map(readdirSync(`/proc/${pid}/task`).map((thread) => [thread, read(thread) / 1e6]));
}

async function relayFrames(metricsAddress: string): Promise<number> {
  const metrics = await (await fetch(`http://${metricsAddress}/metrics`)).text();
  return sum([...metrics.matchAll(/^fsb_frames_total\S* (\d+)/gm)].map(([, count]) => Number(count)));
}

test("an encrypted viewer beside a plain one", async ({ newServer, newOwner, newViewer, site }) => {
  serveRealPages(site);
  const metricsAddress = `127.0.0.1:${await freePort()}`;
  const server = await newServer({ FSB_METRICS_ADDR: metricsAddress });
  const owner = await newOwner({ serverUrl: server.url });

  async function measure(mode: string) {
    const link = await owner.service("account", "createLink", 3600, mode, mode === "plain");
    const [tab, viewer] = [await owner.open(site.url(REAL_PAGES.table)), await newViewer()];
    await viewer.addInitScript(countMessages);
    await viewer.goto(link.url);
    await expectState(viewer, "live");
    await expect(viewer.getByTestId("mirror")).toHaveAttribute("data-encrypted", String(mode !== "plain"));
    await tab.evaluate(churn);
    await viewer.waitForTimeout(1000);
    // Before the trace, which takes much of a core and so delays the frames.
    const delays = await measureDelays(viewer, DURATION_MS);
    expect(delays.length).toBeGreaterThan(0);

    const take = () => Promise.all([viewer.evaluate(() => received.splice(0)), tab.evaluate(() => changes)]);
    let figures = {};
    const { total } = await traceMainThread(tab, async () => {
      const [[joining, changesBefore], framesBefore] = [await take(), await relayFrames(metricsAddress)];
      const timesBefore = threadTimes(server.pid);
      await viewer.waitForTimeout(DURATION_MS);
      const cpu = sum([...threadTimes(server.pid)].map(([id, ms]) => ms - (timesBefore.get(id) ?? 0)));
      const [[messages, changesAfter], framesAfter] = [await take(), await relayFrames(metricsAddress)];
      // A busy tab drops rounds, so bytes are compared for the same number of changes.
      const perChanges = (some) => (bytesOf(some) * 1000) / (changesAfter - changesBefore);
      const deltas = messages.filter(({ kind }) => kind === Kind.Delta);
      const isOwn = ({ flags }) => flags & Flag.Handshake;
      figures = {
        "median latency, ms": median(delays),
        "p95 latency, ms": percentile(delays, 0.95),
        "bytes per 1,000 changes": perChanges(messages),
        "  in deltas": perChanges(deltas),
        "  in other messages": perChanges(messages) - perChanges(deltas),
        "bytes per delta": bytesOf(deltas) / deltas.length,
        "bytes of the protocol's messages on joining": bytesOf(joining.filter(isOwn)),
        "bytes of the protocol's messages afterwards": bytesOf(messages.filter(isOwn)),
        "relay CPU, ms": cpu,
        "relay frames": framesAfter - framesBefore,
      };
    });
    // The late viewer reads all those changes from the log.
    await tab.evaluate(() => clearInterval(churning));
    const { fromDialling } = await timeLateViewer(await newViewer(), link.url);
    await Promise.all([viewer.close(), tab.close()]);
    await owner.service("account", "revoke", link.id);
    return { ...figures, "tab's main thread, ms": total, "late viewer, ms": fromDialling };
  }

  const runs = { plain: [], encrypted: [] };
  for (let round = 0; round < ROUNDS; round++)
    for (const mode of round % 2 ? ["encrypted", "plain"] : ["plain", "encrypted"])
      runs[mode].push(await measure(mode));

  const rounded = (value) => Number(value.toFixed(1));
  const rows = Object.keys(runs.plain[0]).map((figure) => {
    const [plains, encrypteds] = Object.values(runs).map((some) => some.map((run) => run[figure]));
    const [plain, encrypted] = [median(plains), median(encrypteds)];
    const range = Math.max(...plains) - Math.min(...plains);
    return [figure, { plain, encrypted, added: encrypted - plain, range }];
  });
  console.log(`Medians of ${ROUNDS} rounds of ${DURATION_MS / 1000} s`);
  console.table(
    Object.fromEntries(
      rows.map(([figure, { plain, encrypted, added, range }]) => [
        figure,
        {
          plain: rounded(plain),
          encrypted: rounded(encrypted),
          added: rounded(added),
          "added, %": plain ? rounded((100 * added) / plain) : null,
          "range of plain": rounded(range),
        },
      ]),
    ),
  );

  const noise = ({ plain, range }) => Math.max(range, plain * CPU_NOISE);
  const allowed = {
    "p95 latency, ms": () => MAX_ADDED_LATENCY_MS,
    "bytes per 1,000 changes": ({ plain }) => plain * MAX_ADDED_BYTES,
    "tab's main thread, ms": noise,
    "relay CPU, ms": noise,
  };
  const results = Object.fromEntries(rows);
  for (const [figure, limit] of Object.entries(allowed))
    expect.soft(results[figure].added, `added ${figure}`).toBeLessThanOrEqual(limit(results[figure]));
});
