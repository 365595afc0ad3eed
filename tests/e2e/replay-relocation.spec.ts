// How well a replay finds its elements again, measured on real pages.
import { expect, test } from "./harness";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";

/** Gives every element new ids and classes, wraps the controls, and reverses every list and table. */
function remodel() {
  for (const element of document.querySelectorAll("body [id]")) {
    const label = element.labels?.[0];
    element.id += "-v2";
    if (label?.htmlFor) label.htmlFor = element.id;
  }
  for (const element of document.querySelectorAll("body [class]")) element.classList.add("v2");
  for (const control of document.querySelectorAll("[data-n]")) {
    const wrapper = Object.assign(document.createElement("span"), { style: "display: contents" });
    control.replaceWith(wrapper);
    wrapper.append(control);
  }
  for (const list of document.querySelectorAll("ul,ol,tbody")) list.append(...[...list.children].reverse());
}

/** Numbers the visible controls, and gives each one's address: links to one address are the same control. */
function numberControls() {
  return [...document.querySelectorAll("a,button,input,select,summary")]
    .filter((control) => control.checkVisibility({ visibilityProperty: true }) && control.offsetWidth)
    .map((control, n) => {
      control.dataset.n = n;
      return /^[^#]/.test(control.getAttribute("href") ?? "") ? control.getAttribute("href") : undefined;
    });
}

/** Gives a function that calls a method of a tab's content script, once for each list of arguments. */
const contentScript = (worker, tabId: number) => (method: string, calls: unknown[][]) =>
  worker.evaluate(
    ([tabId, method, calls]) =>
      Promise.all(calls.map(async (args) => (await chrome.tabs.sendMessage(tabId, { method, args })).value)),
    [tabId, method, calls],
  );

test("the controls of real pages are found again after a remodelling, and none is mistaken for another @long", async ({
  agent,
  owner,
  site,
}) => {
  serveRealPages(site);
  const admin = ["index", "tables", "register", "buttons"].map((name) =>
    REAL_PAGES.admin.replace("index", name),
  );
  const tally = { controls: 0, found: 0, mistaken: [] };
  for (const path of [...admin, REAL_PAGES.editor]) {
    const { tabId } = await agent.call("navigate", { url: site.url(path) });
    await agent.snapshot();
    const tab = owner.context.pages().find((page) => page.url().endsWith(path));
    const ask = contentScript(await owner.worker(), tabId);
    const addresses = await tab.evaluate(numberControls);
    const fingerprints = (
      await ask(
        "locate",
        addresses.map((_, n) => [`[data-n="${n}"]`]),
      )
    ).map(({ fingerprint }) => fingerprint);
    const relocate = async (wanted: number[]) => {
      const answers = await ask(
        "relocateElement",
        wanted.map((n) => [fingerprints[n], false]),
      );
      const read = (name) =>
        ask(
          "readAttribute",
          answers.map(({ handle }) => [handle ?? "html", name]),
        );
      const [numbers, links] = [await read("data-n"), await read("href")];
      return wanted.filter((n, at) => {
        const isRight = numbers[at] === String(n) || (addresses[n] && links[at] === addresses[n]);
        if (answers[at].count === 1 && !isRight) tally.mistaken.push(fingerprints[n]);
        return answers[at].count === 1 && isRight;
      });
    };
    const all = [...fingerprints.keys()];
    await tab.evaluate(remodel);
    tally.controls += all.length;
    tally.found += (await relocate(all)).length;
    await tab.evaluate(() => {
      for (const control of document.querySelectorAll("[data-n]"))
        if (control.dataset.n % 2) control.remove();
    });
    await relocate(all.filter((n) => n % 2));
  }
  expect(tally.controls).toBeGreaterThan(100);
  expect(tally).toEqual({ controls: tally.found, found: tally.controls, mistaken: [] });
});
