// The manual's links: each leads to a file and heading that exist, and the front door reaches every page.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";

const FRONT_DOOR = "docs/README.md";
const DOCS = readdirSync("docs", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => join("docs", name));

function tokensIn(page) {
  const tokens = [];
  marked.walkTokens(marked.lexer(readFileSync(page, "utf8")), (token) => void tokens.push(token));
  return tokens;
}

/** The page's relative links and images, with paths from the repository's root. */
const linksIn = (page) =>
  tokensIn(page)
    .filter(({ type, href }) => (type === "link" || type === "image") && !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split("#").map(decodeURIComponent);
      return { href, file: path ? join(dirname(page), path) : page, anchor };
    });

/** The anchors that GitHub gives the page's headings. A repeated one gets `-1`, `-2` and so on. */
function anchorsIn(page) {
  const slugs = tokensIn(page)
    .filter(({ type }) => type === "heading")
    .map(({ tokens }) => tokens.map(({ text }) => text).join(""))
    .map((text) =>
      text
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, "")
        .replaceAll(" ", "-"),
    );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats ? `${slug}-${repeats}` : slug;
  });
}

const isBroken = ({ file, anchor }) =>
  !existsSync(file) || (anchor !== undefined && file.endsWith(".md") && !anchorsIn(file).includes(anchor));

test.each(["README.md", ...DOCS])("%s has no broken link", (page) => {
  expect(
    linksIn(page)
      .filter(isBroken)
      .map(({ href }) => href),
  ).toEqual([]);
});

test("the front door reaches every page", () => {
  const reached = new Set([FRONT_DOOR]);
  for (const page of reached) {
    for (const { file } of linksIn(page)) if (DOCS.includes(file)) reached.add(file);
  }
  expect([...reached].sort()).toEqual(DOCS.toSorted());
});
