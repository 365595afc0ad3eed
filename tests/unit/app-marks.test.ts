// How an app and its root are recognised from what its pages expose.
import fc from "fast-check";
import { expect, test } from "vitest";
import { appDomain, pathUnder, recogniseApp } from "../../extension/background/features/site-maps/app-marks";

const NO_CLUES = {
  ...{ title: "", generators: [], appNames: [], footerLinks: [] },
  ...{ styleSheets: [], homeLinks: [], rootSettings: [] },
};
const recognise = (path, clues) => recogniseApp({ ...NO_CLUES, url: `https://a.example${path}`, ...clues });

/** For an installation under `prefix`: one of its pages, what that exposes, the mark, and the root's path. */
const APPS = {
  Gitea: (prefix) => [
    `${prefix}/explore/repos`,
    {
      footerLinks: [" Powered by Gitea", " Licenses"],
      styleSheets: [`${prefix}/assets/css/index.css?v=1.24.0`],
      homeLinks: [`${prefix}/`],
    },
    "powered-by:gitea",
    `${prefix}/`,
  ],
  JupyterLab: (prefix) => [
    `${prefix}/lab/tree/a.ipynb`,
    { appNames: ["JupyterLab"], rootSettings: [`${prefix}/`] },
    "application:jupyterlab",
    `${prefix}/`,
  ],
  "Django site admin": (prefix) => [
    `${prefix}/admin/auth/user/`,
    {
      title: "Select user to change | Django site admin",
      styleSheets: [`/static/admin/css/base${prefix && ".96c479cedf7a"}.css`],
      homeLinks: [`${prefix}/admin/`],
    },
    "stylesheet:admin/css/base",
    `${prefix}/admin/`,
  ],
  "Node-RED": (prefix) => [
    `${prefix}/#flow/1`,
    { title: "Node-RED", styleSheets: ["vendor/jquery/css/base/jquery-ui.min.css", "red/style.min.css?v=4"] },
    "stylesheet:red/style",
    `${prefix}/`,
  ],
};

test.each(Object.keys(APPS))("%s has one mark wherever it is installed", (name) => {
  for (const prefix of ["", "/tools", "/team/one"]) {
    const [path, clues, mark, root] = APPS[name](prefix);
    expect(recognise(path, clues)).toEqual({ name, mark, root: `https://a.example${root}` });
  }
});

test.each([
  ["MediaWiki 1.43.0", "mediawiki"],
  ["Drupal 10 (https://www.drupal.org)", "drupal"],
  ["mkdocs-1.6.1, mkdocs-material-9.5", "mkdocs"],
  ["Discourse 3.4.0 - https://github.com/discourse/discourse", "discourse"],
  [" Wiki.js\n v2", "wiki.js"],
  ["TYPO3 CMS", "typo3 cms"],
])("the generator %s is %s", (generator, name) => {
  expect(recognise("/", { generators: [generator] }).mark).toBe(`generator:${name}`);
});

test("a page with only what any site has shows no app", () => {
  const styleSheets = [
    ...["/css/style.css", "/assets/css/main-4f3a9c1b.css", "/tools/assets/css/index.css", "shop.css"],
    ...["/static/bootstrap/css/grid.css", "https://cdn.example/widget/chat.css", "http://["],
  ];
  expect(recognise("/tools/", { styleSheets, generators: [" "], footerLinks: ["Contact"] })).toBeUndefined();
});

test("a root is a folder that the page is in, and an app's domain is a host, whatever the page says", () => {
  const texts = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.webUrl(), fc.webPath()), {
    maxLength: 3,
  });
  const clues = fc.record({ generators: texts, styleSheets: texts, homeLinks: texts, rootSettings: texts });
  fc.assert(
    fc.property(clues, (clues) => {
      const { root, mark } = recognise("/a/b/c", { ...clues, appNames: ["App"] });
      expect(root).toMatch(/^https:\/\/a\.example\/(a\/(b\/(c\/)?)?)?$/);
      expect(mark.length).toBeLessThanOrEqual(200);
      expect(appDomain(mark)).toMatch(/^[a-z\d][a-z\d-]{0,62}\.app\.invalid$/);
    }),
    { seed: 1 },
  );
});

test.each([
  ["https://a.example/git/explore?q=1", "/explore"],
  ["https://a.example/git", "/"],
  ["https://a.example/github/", undefined],
  ["https://a.example:8443/git/", undefined],
])("%s is at %s in an app under /git/", (url, path) => {
  expect(pathUnder("https://a.example/git/", url)).toBe(path);
});
