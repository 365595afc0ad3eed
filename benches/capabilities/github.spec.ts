// Imports GitHub's API document through the options page, and searches it through `fsb mcp`. It calls no recipe.
import { statSync } from "node:fs";
import { expect, test } from "../../tests/e2e/harness";
import { importApi } from "../../tests/e2e/harness/capabilities";
import { githubDocument, OCTOKIT } from "./packages";
import { HELD_OUT, LOOSE, PLAIN } from "./queries";

const ROUNDS = 3;
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed<T>(work: () => Promise<T>): Promise<[number, T]> {
  const start = performance.now();
  const result = await work();
  return [Math.round(performance.now() - start), result];
}

test(OCTOKIT, async ({ owner, agent }) => {
  const file = githubDocument();
  const options = await owner.options("capabilities");
  const done = options.getByText(/^Imported \d+/);
  const search = (query: string) => timed(() => agent.call("search_capabilities", { query }));
  await search("connect");
  const [imports, firsts] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const [ms] = await timed(() =>
      importApi(options, file, "https://api.github.com").then(() => done.waitFor()),
    );
    imports.push(ms);
    firsts.push((await search("index"))[0]);
  }
  console.log(`${statSync(file).size} bytes. ${await done.innerText()}`);
  console.log("Left out:", await options.getByLabel("Operations left out").locator("li").allTextContents());
  console.log(`Import: ${median(imports)} ms (${imports}). First search: ${median(firsts)} ms (${firsts}).`);

  const { recipes } = await owner.service("capabilities", "list", "", 5000);
  const slugOf = (operation: string) => `${recipes[0].service}.${operation.replace("/", "-")}`;
  const times = [];
  for (const [kind, queries] of Object.entries({ plain: PLAIN, loose: LOOSE, "held-out": HELD_OUT })) {
    const ranks = [];
    for (const [query, operation] of Object.entries(queries)) {
      expect(recipes.map(({ slug }) => slug)).toContain(slugOf(operation));
      const [ms, { results }] = await search(query);
      times.push(ms);
      ranks.push(results.findIndex(({ slug }) => slug === slugOf(operation)));
      if (ranks.at(-1) < 0) console.log(`  Missed “${query}”. First was ${results[0]?.slug}.`);
    }
    const within = (most: number) => ranks.filter((rank) => rank >= 0 && rank < most).length;
    console.log(`Of ${ranks.length} ${kind} queries: ${within(1)} first, ${within(5)} in the top 5.`);
  }
  console.log(`Search: median ${median(times)} ms, slowest ${Math.max(...times)} ms.`);

  const [signing, pack] = await timed(() => owner.service("capabilities", "pack", recipes[0].service, false));
  const [checking] = await timed(() => owner.service("capabilities", "inspect", pack));
  console.log(
    `As a pack: ${JSON.stringify(pack).length} characters, signed in ${signing} ms, checked in ${checking} ms.`,
  );
});
