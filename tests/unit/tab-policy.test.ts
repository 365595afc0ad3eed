// Which tab the extension shares, and what it says about the others.
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  chooseTarget,
  isUrlShareable,
  type SharingRules,
  type Situation,
} from "../../extension/shared/tab-policy";

const rules: SharingRules = {
  neverShare: ["bank.example"],
  serverOrigins: ["http://127.0.0.1:3847"],
  extensionOrigin: "chrome-extension://ours",
  files: false,
};
const NEWS = "https://news.example/";
const MAIL = "https://mail.example/";
const BANK = "https://www.bank.example/account";
const DASHBOARD = "http://localhost:3847/dashboard";
const POPUP = "chrome-extension://ours/popup.html";
const SETTINGS = "chrome://settings/content/siteDetails?site=bank.example";

/** Each tab's id is its place in `urls`. */
function choose(urls: string[], situation: Partial<Situation> = {}, files = false) {
  const tabs = urls.map((url, id) => ({
    id,
    url,
    title: `Title of ${url}`,
    incognito: false,
    discarded: false,
  }));
  return chooseTarget({ tabs, lock: undefined, current: null, ...situation }, { ...rules, files });
}

test.each([
  [[NEWS, MAIL], "shareable", 0],
  [[DASHBOARD, POPUP, MAIL, NEWS], "shareable", 2],
  [[DASHBOARD, SETTINGS, MAIL], "shareable", 2],
  [["about:blank", "", MAIL], "shareable", 2],
  [[DASHBOARD, BANK, MAIL], "private", 1],
  [[SETTINGS, MAIL], "restricted", 0],
  [["https://chromewebstore.google.com/", MAIL], "restricted", 0],
  [["file:///notes.html", MAIL], "restricted", 0],
  [[DASHBOARD, POPUP], "no-tab", null],
])("with tabs %j the choice is %s", (urls, kind, tabId) =>
  expect(choose(urls)).toMatchObject({ kind, tabId }),
);

test("a shared tab that goes blank does not reveal the tab behind it", () => {
  expect(choose(["about:blank", MAIL], { current: 0 })).toMatchObject({ kind: "restricted", tabId: 0 });
});

test("files are shared once the owner lets the extension read them", () => {
  expect(choose(["file:///notes.html"], {}, true).kind).toBe("shareable");
});

test("an incognito tab is private", () => {
  const tabs = [{ id: 7, url: NEWS, title: "News", incognito: true, discarded: false }];
  expect(choose([], { tabs })).toEqual({ kind: "private", tabId: 7, url: "", title: "" });
});

test("frames of listed sites and of mirrors are not read", () => {
  const frames = [NEWS, "about:srcdoc", BANK, "http://127.0.0.1:3847/embed", POPUP];
  expect(frames.filter((url) => isUrlShareable(url, rules))).toEqual([NEWS, "about:srcdoc"]);
});

test("whatever is open, a listed site is never named and a lock is never left", () => {
  const wrapped = [`view-source:${BANK}`, `chrome-extension://other/view.html?file=${BANK}`];
  const url = fc.constantFrom(NEWS, BANK, DASHBOARD, POPUP, SETTINGS, "about:blank", ...wrapped);
  const lock = fc.constantFrom(undefined, null, 0, 1, 9);
  const holds = fc.property(fc.array(url, { maxLength: 5 }), lock, (urls, lock) => {
    const target = choose(urls, { lock });
    expect(JSON.stringify(target)).not.toMatch(/bank|dashboard|popup/);
    if (lock !== undefined) expect([lock, null]).toContain(target.tabId);
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});
