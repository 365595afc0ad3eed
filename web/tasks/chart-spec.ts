// Reads a model's Chart.js configuration. Only data and labels are kept, so no option can make drawing unbounded.
import * as z from "zod/mini";

export const MAX_SERIES = 20;
const MAX_POINTS = 1000;
const MAX_LABEL_CHARS = 200;
const TYPES = ["bar", "line", "pie", "doughnut", "radar", "polarArea", "scatter", "bubble"] as const;

const label = z.pipe(
  z.union([z.string(), z.number(), z.array(z.string())], "is not a label"),
  z.transform((value) => [value].flat().join(" ").slice(0, MAX_LABEL_CHARS)),
);
const figure = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" && value.trim() ? Number(value) : value)),
  z.number().check(z.refine((value) => Math.abs(value) < 1e100, "is not a number that can be drawn")),
);
const Point = z.union(
  [z.null(), figure, z.object({ x: z.union([figure, label]), y: figure, r: z.optional(figure) })],
  "is not a number or a point",
);
const list = <Item extends z.ZodMiniType>(item: Item, least: number, most: number) => {
  const error = `needs a list of ${least} to ${most} entries`;
  return z.array(item, error).check(z.minLength(least, error), z.maxLength(most, error));
};
/** A chart is still drawn without an option that cannot be read. */
const option = <Shape extends z.ZodMiniType>(shape: Shape) => z.catch(z.optional(shape), undefined);
const title = option(z.object({ text: label }));
const axis = option(z.object({ title, stacked: option(z.boolean()) }));

const ChartSpec = z.object(
  {
    type: z.enum(TYPES, `must be one of ${TYPES.join(", ")}`),
    data: z.object(
      {
        labels: z._default(list(label, 0, MAX_POINTS), []),
        datasets: list(
          z.object(
            { label: option(label), type: option(z.enum(["bar", "line"])), data: list(Point, 1, MAX_POINTS) },
            "needs data",
          ),
          1,
          MAX_SERIES,
        ),
      },
      "needs labels and datasets",
    ),
    options: option(
      z.object({
        indexAxis: option(z.enum(["x", "y"])),
        plugins: option(z.object({ title })),
        scales: option(z.object({ x: axis, y: axis })),
      }),
    ),
  },
  "must be an object",
);
export type ChartSpec = z.infer<typeof ChartSpec>;

/** Throws what is wrong with it. */
export function parseChart(json: string): ChartSpec {
  const { data, error } = ChartSpec.safeParse(JSON.parse(json));
  if (data) return data;
  const [{ path = [], message = "" } = {}] = error.issues;
  throw new Error(`${path.join(".") || "The configuration"} ${message}.`);
}
