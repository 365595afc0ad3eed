// Parses a stored or imported site map: fills in defaults, and keeps the fields that it does not name.
// The server owns the format: see /api/hub/schema.json.
import * as z from "zod/mini";
import type { Schemas } from "./client";

const text = z._default(z.string(), "");
const list = <T extends z.ZodMiniType>(item: T) => z.prefault(z.array(item), []);
const byPath = <T extends z.ZodMiniType>(item: T) => z._default(z.record(z.string(), item), {});

export const SiteMap = z.looseObject({
  domain: text,
  app: z.optional(z.object({ name: z.string(), mark: z.string() })),
  category: text,
  description: text,
  pages: byPath(z.looseObject({ title: text, discovered: z.optional(z.boolean()) })),
  navigation: list(z.object({ label: text, path: text })),
  pageLinks: list(z.object({ from: text, to: text, label: text })),
  forms: list(z.object({ page: text, fields: list(z.string()), action: text })),
  keySelectors: byPath(z.array(z.looseObject({ selector: z.string() }))),
  workflows: list(z.string()),
  tips: list(z.string()),
}) satisfies z.ZodMiniType<Schemas["SiteMap"]>;
export type SiteMap = z.infer<typeof SiteMap>;
