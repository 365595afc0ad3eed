// The tasks and seeds of a run. TASKS=click-link,drag-box and SEEDS=1,4 narrow it.
import { CLICKS } from "./clicks";
import { DRAGS } from "./drags";
import { AUTOCOMPLETE, DATES, FORMS } from "./forms";

const KINDS = { clicks: CLICKS, forms: FORMS, drags: DRAGS, dates: DATES, autocomplete: AUTOCOMPLETE };
export const SOLVERS = new Map(
  Object.entries(KINDS).flatMap(([kind, solvers]) =>
    Object.entries(solvers).map(([task, solve]) => [task, { kind, solve }]),
  ),
);
const listed = (name: string) => process.env[name]?.toLowerCase().match(/[^\s,]+/g);
export const TASKS = listed("TASKS") ?? [...SOLVERS.keys()];
export const SEEDS = listed("SEEDS")?.map(Number) ?? [1, 2, 3, 4, 5];
