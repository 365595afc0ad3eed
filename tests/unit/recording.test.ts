import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { encodeStart, readRecording } from "../../web/recording/format";
import { RecordingWriter } from "../../web/recording/writer";

const parts = encodeStart({ title: "Título", url: "https://a.example/", startedAt: Date.now() });
const feed = new RecordingWriter(Date.now(), (entry) => parts.push(entry)).open();
for (let n = 0; n < 5; n++) feed.send([0, [4, 1, `text ${n}`]]);
const file = new Blob(parts);

test("a recording that is cut anywhere gives its whole entries, or a reason", async () => {
  vi.spyOn(console, "info").mockReturnValue();
  expect(await readRecording(file)).toMatchObject({
    title: "Título",
    isTruncated: false,
    entries: { length: 5 },
  });
  const property = fc.asyncProperty(fc.nat(file.size), async (size) => {
    const whole = parts.filter((_, index) => new Blob(parts.slice(0, index + 1)).size <= size).length - 2;
    const reading = readRecording(file.slice(0, size));
    if (whole > 0) expect((await reading).entries).toHaveLength(whole);
    else await expect(reading).rejects.toThrow(/not a recording|damaged/);
  });
  await fc.assert(property, { seed: 1 });
});
