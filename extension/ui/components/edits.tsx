// Holds a form's unsaved edits apart from the saved values, so that saving sends only what was changed.
import { type Signal, signal } from "@preact/signals-core";
import type { JSX } from "preact";
import { type Dispatch, type StateUpdater, useLayoutEffect, useState } from "preact/hooks";
import { rich, t } from "../../i18n/messages";
import { isSameValue } from "../../shared/merge-values";

const kept = new Map<string, Signal<unknown>>();
const unsavedChecks = new Map<string, () => boolean>();

/** Has Chrome ask before the page closes or reloads, if that would lose a kept value. */
export function warnOfUnsavedWork(event: BeforeUnloadEvent): void {
  if ([...unsavedChecks.values()].some((isUnsaved) => isUnsaved())) event.preventDefault();
}

/**
 * Like `useState`, but the value outlasts the component: it is kept under `key` until the page closes.
 * `isUnsaved` says of a value that the user would miss it then.
 */
export function useKeptState<T>(
  key: string,
  initial: T,
  isUnsaved?: (value: T) => boolean,
): [T, Dispatch<StateUpdater<T>>] {
  const state = (kept.get(key) ?? signal(initial)) as Signal<T>;
  kept.set(key, state);
  if (isUnsaved) unsavedChecks.set(key, () => isUnsaved(state.value));
  const [, render] = useState(state.value);
  useLayoutEffect(() => state.subscribe((value) => render(value)), [state]);
  const set = (next: StateUpdater<T>) => {
    state.value = next instanceof Function ? next(state.value) : next;
  };
  return [state.value, set];
}

interface Edits<T> {
  /** The edited fields, as typed. */
  edited: Partial<T>;
  /** What each of them held when its editing began. */
  base: Partial<T>;
}

const NO_EDITS = { edited: {}, base: {} };
const hasEdits = ({ edited }: { edited: object }): boolean => Object.keys(edited).length > 0;

/** Keeps edits to `saved`, which may change meanwhile. Fields that are not edited follow it. */
export function useEdits<T extends object>(key: string, saved: T) {
  const [{ edited, base }, setEdits] = useKeptState<Edits<T>>(key, NO_EDITS, hasEdits);
  return {
    edited,
    base,
    draft: { ...saved, ...edited },
    isEdited: hasEdits({ edited }),
    edit: (name: keyof T, value: unknown) =>
      setEdits((now) => {
        const next = { edited: { ...now.edited, [name]: value }, base: { [name]: saved[name], ...now.base } };
        return isSameValue(value, next.base[name]) ? without(next, [name]) : next;
      }),
    isChangedElsewhere: (name: keyof T) => name in base && !isSameValue(base[name], saved[name]),
    /** Drops the edits of this render. What was typed since, as during a save, stays. */
    clear: () =>
      setEdits((now) => {
        const names = Object.keys(edited) as (keyof T)[];
        const unchanged = names.filter((name) => (now.edited[name] ?? edited[name]) === edited[name]);
        return without({ edited: now.edited, base: { ...now.base, ...edited } }, unchanged);
      }),
  };
}

function without<T>(edits: Edits<T>, names: (keyof T)[]): Edits<T> {
  const [edited, base] = [{ ...edits.edited }, { ...edits.base }];
  for (const name of names) {
    delete edited[name];
    delete base[name];
  }
  return { edited, base };
}

/** Tells of a change that was made elsewhere to a field that is being edited. `value` is the saved one. */
export function ChangedElsewhere({ value }: { value: unknown }): JSX.Element {
  return Array.isArray(value) ? (
    <p class="notice">{t("list-changed-elsewhere")}</p>
  ) : (
    <p class="notice warn">{rich("changed-elsewhere", { value: <bdi>{String(value)}</bdi> })}</p>
  );
}
