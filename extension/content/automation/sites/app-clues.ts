// Collects what a page says about the app that serves it, and about where that app is installed.
import { attempt } from "../../../../web/util/attempt";
import { privacyModeOf } from "../elements/privacy";

const MAX_ELEMENTS = 30;
const MAX_CLUE_CHARS = 300;
const MAX_SCRIPT_CHARS = 200_000;
const ROOT_SETTING =
  /\b(?:base_?(?:url|path)|app_?sub_?url|root_?(?:url|path)|context_?path)["']?\s*[:=]\s*["']([^"']{1,300})["']/i;
const HOME_LINKS =
  "base[href], [rel~=home], a:is([id*=logo i], [class*=logo i], [class*=brand i]), [id*=brand i] a";

export type AppClues = ReturnType<typeof readAppClues>;

export function readAppClues() {
  const read = (selector: string, clueOf: (element: Element) => unknown): string[] =>
    [...document.querySelectorAll(selector)]
      .slice(0, MAX_ELEMENTS)
      .filter((element) => !privacyModeOf(element))
      .map(clueOf)
      .filter((clue) => typeof clue === "string")
      .map((clue) => clue.trim().slice(0, MAX_CLUE_CHARS));
  const attribute = (name: string) => (element: Element) => element.getAttribute(name);
  const sourceOf = (script: Element) => script.textContent.slice(0, MAX_SCRIPT_CHARS);
  const textBefore = ({ previousSibling }: Element) =>
    previousSibling instanceof Text ? previousSibling.data.trim().slice(-30) : "";
  return {
    url: location.href,
    title: document.title.slice(0, MAX_CLUE_CHARS),
    generators: read("meta[name=generator i]", attribute("content")),
    appNames: [
      ...read("script[type='application/json']", (one) => attempt(() => JSON.parse(sourceOf(one)).appName)),
      ...read("meta[name=application-name i]", attribute("content")),
    ],
    /** Each link's text, after the words that lead up to it. */
    footerLinks: read(":is(footer, #footer, .footer) a", (link) => `${textBefore(link)} ${link.textContent}`),
    /** The addresses as the page wrote them. */
    styleSheets: read("link[rel~=stylesheet]", attribute("href")),
    homeLinks: read(HOME_LINKS, attribute("href")),
    rootSettings: read("script:not([src])", (one) =>
      ROOT_SETTING.exec(sourceOf(one))?.[1]?.replaceAll("\\", ""),
    ),
  };
}
