// What a crawl takes for private after reading pages signed out, and when a check gives a result.
import { describe, expect, test } from "vitest";
import {
  parseCheckAddress,
  suggestAddress,
  summariseCheck,
} from "../../extension/background/features/site-maps/check";
import { findOwnerNames, findSignedInOnly } from "../../extension/background/features/site-maps/signed-out";

const SITE = "https://a.example";

describe("the signed-out comparison", () => {
  const page = (path, title, links = {}, selectors = []) => ({
    url: SITE + path,
    title,
    forms: [],
    links: Object.entries(links).map(([to, label]) => ({ url: SITE + to, label })),
    selectors: selectors.map((selector) => ({
      selector,
      purpose: /aria/.test(selector) ? "aria-label" : "unique-id",
    })),
  });
  const compared = (signedIn, ...signedOut) => ({ requestedUrl: signedIn.url, signedIn, signedOut });
  const find = (pages, start = "/") => findSignedInOnly(pages, new URL(SITE + start)).sort();
  const MENU = { "/rates": "Rates", "/branches": "Branches" };
  const front = page("/", "Bank", MENU);

  test("a public site keeps all of its text", () => {
    const rates = page("/rates", "Hello, Rates!", MENU, ['[aria-label="Compare"]']);
    expect(find([compared(front, front), compared(rates, rates)])).toEqual([]);
  });

  test("behind a redirect to a login, only the login's text and interface words are public", () => {
    const home = page("/", "Ana's money", { ...MENU, "/accounts": "12 Elm Row", "/ana-ruiz": "Me" }, [
      "#search",
      "#ana",
      '[aria-label="Account"]',
    ]);
    expect(find([compared(home, page("/login", "Log in", MENU))])).toEqual(
      ["Ana's money", "12 Elm Row", "/ana-ruiz", "Me", "#ana", '[aria-label="Account"]'].sort(),
    );
  });

  test("an empty shell, or no answer, proves nothing public", () => {
    const app = page("/clients/ana", "Ana Ruiz");
    for (const signedOut of [[page("/clients/ana", "")], []])
      expect(find([compared(app, ...signedOut)], "/clients/ana")).toEqual(["/clients/ana", "Ana Ruiz"]);
  });

  test("a page that anyone can load is private if only a signed-in page links to it", () => {
    const profile = page("/ana", "Ana Ruiz");
    const home = page("/", "Bank", { ...MENU, "/ana": "" });
    expect(find([compared(home, front), compared(profile, profile)])).toEqual(["/ana", "Ana Ruiz"]);
  });

  test("a name that signing in adds is private even if a public page lists it", () => {
    const list = page("/branches", "Staff", { "/ana": "Ana Ruiz" });
    const home = page("/", "Bank", { ...MENU, "/ana": "Ana Ruiz" });
    expect(find([compared(home, front), compared(list, list)])).toEqual(["/ana", "Ana Ruiz"]);
  });

  describe("where anyone can see the owner's profile", () => {
    const withMenu = (view, ...paths) => ({
      ...view,
      links: [...view.links, ...paths.map((path) => ({ url: SITE + path, label: "", isMenu: true }))],
    });
    const names = (title, signedOutMenu = ["/", "/login"]) =>
      findOwnerNames(
        [
          page("/", "Forge", { ...MENU, "/aruiz": "Ana Ruiz", "/blind": "Bo Lind" }),
          page("/aruiz", title, MENU),
          page("/blind", "Bo Lind - Forge", MENU),
          page("/help", "Getting started", MENU),
        ].map((view) => compared(withMenu(view, "/", "/aruiz", "/help"), withMenu(view, ...signedOutMenu))),
      );

    test.each(["Ana Ruiz - Forge", "Ana Ruiz (aruiz) · Forge"])("%s gives their login and name", (title) =>
      expect(names(title)).toEqual(["aruiz", "Ana Ruiz"]),
    );
    test.each(["Forge | aruiz", "Profile - Forge", ""])("“%s” gives only their login", (title) =>
      expect(names(title)).toEqual(["aruiz"]),
    );
    test("a menu that a script fills in names nobody", () => expect(names("Ana Ruiz", ["/"])).toEqual([]));

    test.each([
      ["Ana Ruiz - Forge", "Ana Ruiz - Forge", ["aruiz", "Ana Ruiz"]],
      ["Ana Ruiz - Forge", "Log in - Forge", []],
      ["Forge", "Forge", []],
    ])("a mostly private page that is “%s”, and “%s” signed out, gives %j", (mine, anyones, expected) => {
      const projects = Object.fromEntries([..."abcdefgh"].map((name) => [`/aruiz/${name}`, name]));
      const pages = [
        [page("/", "Forge", projects), page("/", "Forge")],
        [page("/aruiz", mine, projects), page("/aruiz", anyones)],
        [page("/explore", "Explore", projects), page("/explore", "Explore")],
      ].map(([signedIn, signedOut]) => compared(withMenu(signedIn, "/aruiz"), withMenu(signedOut, "/login")));
      expect(findOwnerNames(pages)).toEqual(expected);
    });
  });

  test("a link is compared even if its page was redirected to www", () => {
    const home = { ...page("/", "", { "/ana": "" }), url: "https://www.a.example/" };
    expect(find([compared(home)])).toEqual(["/ana"]);
  });

  test("a public part of a site counts from where the crawl began", () => {
    const [first, second] = [
      page("/book/", "A book", { "/book/two": "Two" }),
      page("/book/two", "Two", { "/book/": "One" }),
    ];
    expect(find([compared(first, first), compared(second, second)], "/book/")).toEqual([]);
  });
});

describe("a check", () => {
  const page = (path, found = {}) => ({
    url: new URL(SITE + path),
    title: "Shop",
    selectors: ["#a", "#b", "#c", "#d"],
    found:
      typeof found === "string"
        ? found
        : { url: SITE + path, status: 200, title: "Shop", matched: 4, offersSignIn: false, ...found },
  });
  const check = (...pages) => summariseCheck(pages, SITE);

  test("counts only the pages that it reached", () => {
    const pages = [
      page("/", { offersSignIn: true, matched: 3 }),
      page("/a", { url: `${SITE}/a/` }),
      page("/b", { matched: 0 }),
    ];
    const missed = [page("/c", { status: 404, matched: 0 }), page("/login", { url: `${SITE}/`, matched: 0 })];
    expect(check(...pages, ...missed)).toEqual({ matched: 7, total: 12, missedPages: 2 });
  });

  test("reports a redesigned site that kept its titles", () =>
    expect(check(page("/", { matched: 0 }))).toEqual({ matched: 0, total: 4, missedPages: 0 }));

  test.each([
    ["a redirect", { url: `${SITE}/login`, offersSignIn: true }],
    ["a login drawn in place", { matched: 1, offersSignIn: true }],
    ["another site", "left the site"],
    ["another site, by script", { url: "https://sso.example/c" }],
    ["a 401", { status: 401 }],
  ])("gives no result after %s", (_, found) =>
    expect(() => check(page("/"), page("/a"), page("/c", found))).toThrow(
      /a.example\/c led to a login.*Nothing was/,
    ),
  );

  test.each(["failed", { status: 404 }, { status: 503 }, { url: `${SITE}/elsewhere` }])(
    "gives no result if most pages are %o",
    (found) =>
      expect(() => check(page("/"), page("/a", found), page("/b", found))).toThrow("1 of the map’s 3 pages"),
  );

  test("gives no result for another app at the address", () =>
    expect(() => check(page("/", { matched: 0, title: "FSB" }))).toThrow("seems to be another site"));

  test("is not aimed at the FSB server's tabs, nor at another site", () => {
    const map = { domain: "localhost" };
    const suggest = (...tabs) => suggestAddress(map, undefined, tabs, ["http://127.0.0.1:3847"]);
    expect(suggest("http://localhost:3847/sitemaps", "http://localhost:8080/x")).toBe(
      "http://localhost:8080",
    );
    expect(suggest("http://localhost:3847/sitemaps")).toBe("https://localhost");
    expect(parseCheckAddress(map, " localhost:8080/x ")).toBe("http://localhost:8080");
    expect(() => parseCheckAddress(map, "b.example")).toThrow("cannot be checked at https://b.example");
    expect(parseCheckAddress({ domain: "wiki.app.invalid" }, "b.example")).toBe("https://b.example");
  });
});
