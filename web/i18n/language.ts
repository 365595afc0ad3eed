// Chooses the interface's language: Chrome's in the extension, and the page's on the site.

export const LANGUAGES = ["en", "es"] as const;
export type Language = (typeof LANGUAGES)[number];

/** Finds the language of a tag such as `es-419`. One without a translation gets English. */
export const languageOf = (tag = ""): Language =>
  LANGUAGES.find((code) => code === tag.toLowerCase().split(/[-_]/)[0]) ?? "en";

export const language = languageOf(
  globalThis.chrome?.i18n?.getUILanguage() ?? globalThis.document?.documentElement?.lang,
);

/** The locale of dates and times. English also stands in for other languages, so it leaves them to the browser. */
export const dateLocale = language === "en" ? undefined : language;

/** Gives a path of the site the language prefix that this page's address has, if it has one. */
export function sitePath(path: string): string {
  const prefix = LANGUAGES.find((code) => code === location.pathname.split("/")[1]);
  return prefix ? `/${prefix}${path}` : path;
}
