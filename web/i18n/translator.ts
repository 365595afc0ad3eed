// Formats Fluent messages, as text or around elements. A message holds no markup, and no value is parsed.
import { FluentBundle, FluentNumber, FluentResource } from "@fluent/bundle";
import type { ComponentChild } from "preact";
import type { Language } from "./language";

/** Surrounds a variable's name while `rich` formats its message. */
const MARK = "\0";

export interface Translator {
  /** Formats a message. A number chooses the plural form, and is printed without grouping. */
  t(id: string, values?: Record<string, string | number | null | undefined>): string;
  /** Formats a message whose values may be elements, such as a link. */
  rich(id: string, values: Record<string, ComponentChild>): ComponentChild[];
}

const mapValues = <From, To>(values: Record<string, From>, map: (value: From, name: string) => To) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, map(value, name)]));

/** `files` has the text of each language's Fluent files. */
export function createTranslator(language: Language, files: Record<Language, string[]>): Translator {
  const bundle = new FluentBundle(language, { useIsolating: false });
  for (const file of files[language]) bundle.addResource(new FluentResource(file));

  const t: Translator["t"] = (id, values = {}) => {
    const pattern = bundle.getMessage(id)?.value;
    if (!pattern) throw new Error(`There is no message ${id}.`);
    const variables = mapValues(values, (value) =>
      typeof value === "number" ? new FluentNumber(value, { useGrouping: false }) : String(value ?? ""),
    );
    return bundle.formatPattern(pattern, variables);
  };

  const rich: Translator["rich"] = (id, values) => {
    const marked = mapValues(values, (value, name) =>
      typeof value === "number" ? value : MARK + name + MARK,
    );
    return t(id, marked)
      .split(MARK)
      .map((part, index) => (index % 2 === 0 ? part : values[part]));
  };

  return { t, rich };
}
