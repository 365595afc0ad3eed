// A seeded property: after any DOM changes, and whenever a viewer joins, the mirror's tree is the page's.
import type { Page } from "@playwright/test";
import fc from "fast-check";
import { expect, test } from "./harness";
import { perform, step } from "./harness/random-changes";

function treeOf(page: Page): Promise<string> {
  return page.evaluate(() => {
    const print = (node): string => {
      if (!node || node.nodeType === Node.COMMENT_NODE) return "";
      if (node.nodeType === Node.TEXT_NODE) return JSON.stringify(node.data);
      const attributes = [...(node.attributes ?? [])].filter(({ name }) => name !== "data-fsb-state");
      const label = [
        node.namespaceURI?.slice(-3),
        node.localName,
        ...attributes.map((one) => `${one.name}=${one.value}`).sort(),
      ];
      const inner = print(node.root ?? node.shadowRoot ?? node.contentDocument?.body);
      return `<${label}|${inner}|${[...node.childNodes].map(print).join("")}>`;
    };
    return print((document.querySelector("[data-testid=mirror] iframe")?.contentDocument ?? document).body);
  });
}

test("the mirror's tree equals the page's after random changes, for early and late viewers", async ({
  owner,
  site,
  page,
  newViewer,
}) => {
  test.setTimeout(300_000);
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", "<body><p>start</p>"));
  const late = await newViewer();
  await page.goto(link);

  const property = fc.asyncProperty(
    fc.array(step, { minLength: 60, maxLength: 120 }),
    fc.nat(),
    fc.boolean(),
    async (steps, at, alone) => {
      // Alone, the late viewer starts the capture; otherwise the relay's log serves it.
      await late.goto("about:blank");
      if (alone) await page.goto("about:blank");
      await tab.evaluate(() => {
        window.stash = [];
        document.body.replaceChildren();
      });
      const joinAt = at % steps.length;
      await tab.evaluate(perform, steps.slice(0, joinAt));
      await Promise.all([late.goto(link), tab.evaluate(perform, steps.slice(joinAt))]);
      if (alone) await page.goto(link);
      const expected = await treeOf(tab);
      for (const viewer of [page, late]) await expect.poll(() => treeOf(viewer)).toBe(expected);
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 8),
    endOnFailure: true,
  });
});
