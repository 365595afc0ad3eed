// That every bar of a chart gets its label, at any width.
import fc from "fast-check";
import { expect, test } from "vitest";
import { layOutBars } from "../../web/tasks/bar-layout";

const measure = (text) => 6 * text.length;
const layOut = (labels, width) =>
  layOutBars({ type: "bar", data: { labels, datasets: [{ data: labels.map(() => 1) }] } }, width, measure);

test("bars stand while their labels fit, and lie down in a narrow panel", () => {
  const labels = ["San Francisco", "Edinburgh", "Singapore", "New York", "London"];
  expect(layOut(labels, 700).indexAxis).toBe("x");
  expect(layOut(labels, 280)).toMatchObject({ indexAxis: "y", labels: labels.map((label) => [label]) });
});

test("each label has room of its own", () => {
  const labels = fc.array(fc.lorem({ maxCount: 12 }), { minLength: 1, maxLength: 100, size: "max" });
  const property = fc.property(labels, fc.integer({ min: 240, max: 900 }), (given, width) => {
    const { indexAxis, labels, height } = layOut(given, width);
    const widest = Math.max(...labels.flat().map(measure));
    const tallest = 15 * Math.max(...labels.map(({ length }) => length));
    expect(labels).toHaveLength(given.length);
    if (indexAxis === "x") expect(widest * given.length).toBeLessThan(width);
    else expect([widest < width / 2, tallest * given.length < height]).toEqual([true, true]);
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});
