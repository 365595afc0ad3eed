import { ensure, join, lazy, matches, mutation, register, snapshot } from "./lib.mjs";

const device = lazy(register);

async function lateViewerCatchesUp(envelope) {
  const key = await device();
  const source = await join(key, "extension");
  const early = await join(key, "dashboard");

  const [previous, current] = [snapshot(), snapshot()];
  const batches = ["one", "two", "three", "live"].map((text) => mutation(current, text));
  source.send("ext:dom-snapshot", previous, envelope);
  source.send("ext:dom-mutations", mutation(previous, "stale"), envelope);
  source.send("ext:dom-snapshot", current, envelope);
  source.send("ext:dom-mutations", batches[0], envelope);
  source.send("ext:dom-mutations", batches[1]); // real streams mix plain and compressed frames
  source.send("ext:dom-mutations", batches[2], envelope);
  await early.receive("ext:dom-mutations", batches[2]);

  // The late viewer opens as the stock dashboard does; the source never answers.
  const late = await join(key, "dashboard");
  late.send("dash:request-status", { trigger: "ws-open" });
  late.send("dash:dom-stream-start", { trigger: "ws-open" });
  await late.receive("ext:dom-snapshot", current);
  source.send("ext:dom-mutations", batches[3]);
  await late.receive("ext:dom-mutations", batches[3]);

  const start = late.frames.indexOf(late.seen("ext:dom-snapshot", current).at(-1));
  const applied = late.frames.slice(start + 1).filter((f) => /^ext:dom-(snapshot|mutations)$/.test(f.type));
  ensure(
    matches(
      applied.map((f) => f.payload),
      batches,
    ),
    "mutations were lost, repeated or reordered",
  );
  ensure(
    !JSON.stringify(late.frames).includes(previous.streamSessionId),
    "a superseded snapshot was replayed",
  );
  // On its first "online" the stock dashboard drops mutations until the next snapshot.
  const online = late.frames.indexOf(late.seen("ext:status", { online: true })[0]);
  ensure(online >= 0 && online < start, "ext:status online must come before the replay");
}

export const hardening = {
  "a late viewer catches up on plain frames": () => lateViewerCatchesUp("plain"),
  "a late viewer catches up on _lz frames": () => lateViewerCatchesUp("_lz"),
  "a late viewer catches up on _ps frames": () => lateViewerCatchesUp("_ps"),
};
