// Parses a Chart.js configuration that a model wrote. Only data, labels and a few layout options are kept, so
// that no option can make drawing unbounded.
import * as z from "zod/mini";

const MAX_SERIES = 20;
const MAX_POINTS = 1000;
const MAX_LABEL_CHARS = 200;
const TYPES = ["bar", "line", "pie", "doughnut", "radar", "polarArea", "scatter", "bubble"] as const;

const label = z.pipe(
  z.union([z.string(), z.number(), z.array(z.string())], "is not a label"),
  z.transform((value) => [value].flat().join(" ").slice(0, MAX_LABEL_CHARS)),
);
const numeric = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" && value.trim() ? Number(value) : value)),
  z.number().check(z.refine((value) => Math.abs(value) < 1e100, "is not a number that can be drawn")),
);
const Point = z.union(
  [z.null(), numeric, z.object({ x: z.union([numeric, label]), y: numeric, r: z.optional(numeric) })],
  "is not a number or a point",
);
const list = <Item extends z.ZodMiniType>(item: Item, min: number, max: number) => {
  const error = `needs a list of ${min} to ${max} entries`;
  return z.array(item, error).check(z.minLength(min, error), z.maxLength(max, error));
};
/** Drops an option that cannot be parsed, so that the chart is still drawn. */
const lenient = <Shape extends z.ZodMiniType>(shape: Shape) => z.catch(z.optional(shape), undefined);
const title = lenient(z.object({ text: label }));
const axis = lenient(z.object({ title, stacked: lenient(z.boolean()) }));

const Dataset = z.object(
  { label: lenient(label), type: lenient(z.enum(["bar", "line"])), data: list(Point, 1, MAX_POINTS) },
  "needs data",
);

const ChartSpec = z.object(
  {
    type: z.enum(TYPES, `must be one of ${TYPES.join(", ")}`),
    data: z.object(
      { labels: z._default(list(label, 0, MAX_POINTS), []), datasets: list(Dataset, 1, MAX_SERIES) },
      "needs labels and datasets",
    ),
    options: lenient(
      z.object({
        indexAxis: lenient(z.enum(["x", "y"])),
        plugins: lenient(z.object({ title })),
        scales: lenient(z.object({ x: axis, y: axis })),
      }),
    ),
  },
  "must be an object",
);
export type ChartSpec = z.infer<typeof ChartSpec>;

/** Parses a configuration. Throws an error that names the first invalid field. */
export function parseChart(json: string): ChartSpec {
  const { data, error } = ChartSpec.safeParse(JSON.parse(json));
  if (data) return data;
  const [{ path = [], message = "" } = {}] = error.issues;
  throw new Error(`${path.join(".") || "The configuration"} ${message}.`);
}
