// Lists every string of a map under review, and lets the owner keep each or remove it everywhere.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import {
  type Choices,
  keep,
  type ReviewedString,
  remove,
} from "../../../background/features/site-maps/draft";
import { mentionsAny } from "../../../background/features/site-maps/map-strings";
import { t } from "../../../i18n/messages";
import { Field, inputProps } from "../../components/form";

/** How many more rows a list draws at a time. */
const ROWS_PER_STEP = 500;
/** A field that is not here is shown by its name in the format. */
const FIELD_NAMES: Record<string, string> = {
  pages: t("field-pages"),
  navigation: t("field-menu"),
  pageLinks: t("field-links"),
  keySelectors: t("field-selectors"),
  pageElements: t("field-elements"),
  pagePurposes: t("field-purposes"),
};

interface StringListProps {
  strings: ReviewedString[];
  /** The paths of the draft's pages. */
  paths: string[];
  choices: Choices;
  onChange(choices: Choices): void;
}

export function StringList({ strings, paths, choices, onChange }: StringListProps): JSX.Element {
  const [query, setQuery] = useState("");
  const term = query.trim();
  const mentionsTerm = mentionsAny(term ? [term] : []);
  const found = strings.filter(
    ({ text }) => text.toLowerCase().includes(term.toLowerCase()) || mentionsTerm(text),
  );
  const withConcern = (concern: ReviewedString["concern"]) => found.filter((one) => one.concern === concern);
  const isPath = new Set(paths);

  const toggle = ({ text, isChosen }: ReviewedString) =>
    onChange(isChosen ? remove(choices, text) : keep(choices, [text]));
  const removeTerm = (event: Event) => {
    event.preventDefault();
    if (term) onChange(remove(choices, term));
    setQuery("");
  };
  const restore = (word: string) =>
    onChange({ kept: choices.kept, removed: choices.removed.filter((other) => other !== word) });
  const isRemoved = mentionsAny(choices.removed);
  const keepable = withConcern("signedInOnly").filter(({ text, isChosen }) => !isChosen && !isRemoved(text));
  const keepAll = () =>
    onChange(
      keep(
        choices,
        keepable.map(({ text }) => text),
      ),
    );

  return (
    <>
      <form onSubmit={removeTerm}>
        <Field id="term" label={t("find-text")} hint={t("find-text-hint")}>
          <div class="row inline">
            <input id="term" type="search" aria-describedby="term-hint" {...inputProps(query, setQuery)} />
            <Button label={t("remove-everywhere")} type="submit" disabled={!term} />
          </div>
        </Field>
      </form>
      {choices.removed.length > 0 && (
        <div class="buttons removed-words">
          <span class="hint">{t("removed-everywhere")}</span>
          {choices.removed.map((word) => (
            <Button
              key={word}
              label={`${word} ×`}
              aria-label={t("stop-removing-word", { word })}
              onClick={() => restore(word)}
            />
          ))}
        </div>
      )}
      {found.length === 0 && <p class="muted">{t("find-text-none")}</p>}
      <Group title={t("looks-personal")} strings={withConcern("personal")} onToggle={toggle}>
        <p class="hint">{t("looks-personal-hint")}</p>
      </Group>
      <Group title={t("signed-in-only")} strings={withConcern("signedInOnly")} onToggle={toggle}>
        <div class="row inline">
          <p class="hint">{t("signed-in-only-hint")}</p>
          <Button label={t("tick-all")} disabled={keepable.length === 0} onClick={keepAll} />
        </div>
      </Group>
      <Group
        title={t("pages")}
        strings={withConcern(undefined).filter(({ text }) => isPath.has(text))}
        onToggle={toggle}
      />
      <Group
        title={t("other-text")}
        strings={withConcern(undefined).filter(({ text }) => !isPath.has(text))}
        onToggle={toggle}
      />
    </>
  );
}

interface GroupProps {
  title: string;
  strings: ReviewedString[];
  onToggle(one: ReviewedString): void;
  children?: ComponentChildren;
}

function Group({ title, strings, onToggle, children }: GroupProps): JSX.Element | null {
  const [limit, setLimit] = useState(ROWS_PER_STEP);
  if (strings.length === 0) return null;
  const included = strings.filter(({ isInResult }) => isInResult).length;
  return (
    <section class="field" aria-label={title}>
      <h3>
        {title} <span class="hint">{t("strings-included", { included, count: strings.length })}</span>
      </h3>
      {children}
      <div class="option-list string-list">
        {strings.slice(0, limit).map((one) => (
          <label key={one.text}>
            <input
              type="checkbox"
              aria-label={one.text}
              checked={one.isChosen}
              onChange={() => onToggle(one)}
            />
            <span>
              <bdi class={one.isInResult ? undefined : "left-out"}>{one.text}</bdi>
              <span class="hint">
                {one.isChosen && !one.isInResult
                  ? t("left-out-with-parent")
                  : t("in-fields", {
                      fields: one.fields.map((field) => FIELD_NAMES[field] ?? field).join(", "),
                    })}
              </span>
            </span>
          </label>
        ))}
        {strings.length > limit && (
          <Button
            label={t("show-more-strings", { count: strings.length - limit })}
            onClick={() => setLimit(limit + ROWS_PER_STEP)}
          />
        )}
      </div>
    </section>
  );
}
