// Converts a record of stock FSB's memory export into the fields of a memory.
import * as z from "zod/mini";
import { toLine, truncate } from "../../../../web/util/text";
import { siteOf } from "../../../shared/sites";
import { MAX_MEMORY_CHARS } from "./entry";

/** What a record holds beside its text, by its path in `typeData`. The least useful comes last, and is cut first. */
const DETAILS: [heading: string, ...path: string[]][] = [
  ["Task", "session", "task"],
  ["Start at", "targetUrl"],
  ["Steps", "steps"],
  ["Procedures", "procedures"],
  ["Selectors", "selectors"],
  ["Selector", "selectorInfo"],
  ["Pattern", "sitePattern"],
  ["Patterns", "learned", "patterns"],
  ["Site structure", "learned", "siteStructure"],
  ["Selectors", "learned", "selectors"],
  ["Failures", "session", "failures"],
  ["Actions", "session", "timeline"],
];
/** A value that is nested deeper than this is written as JSON. */
const MAX_DEPTH = 3;

const Fields = z.record(z.string(), z.unknown());
const at = (value: unknown, ...path: string[]): unknown =>
  path.reduce((parent, name) => Fields.safeParse(parent).data?.[name], value);

/** Writes any value as one line, without what is blank. */
function describe(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null) return toLine(String(value ?? ""));
  if (depth >= MAX_DEPTH) return JSON.stringify(value);
  const parts = Object.entries(value).map(([name, part]) => [name, describe(part, depth + 1)]);
  const filled = parts.filter(([, text]) => text);
  return Array.isArray(value)
    ? filled.map(([, text]) => text).join(" → ")
    : filled.map((pair) => pair.join(": ")).join(", ");
}

function section(heading: string, value: unknown): string[] {
  const lines = [value].flat().flatMap((item) => describe(item) || []);
  if (lines.length > 1) return [`${heading}:`, ...lines.map((line) => `- ${line}`)];
  return lines.map((line) => `${heading}: ${line}`);
}

/** Returns a record's fields for `StoredMemory` to check, and whether its text had to be cut. */
export function fromStockRecord(record: unknown): { fields: object; isShortened: boolean } {
  const [title, data] = [at(record, "text"), at(record, "typeData")];
  const details = DETAILS.flatMap(([heading, ...path]) => section(heading, at(data, ...path)));
  const text = typeof title === "string" ? [title, ...details].join("\n").trim().toWellFormed() : "";
  const outcome = at(data, "session", "outcome") ?? undefined;
  const runs = Number(at(data, "totalRuns") ?? (outcome === "success" || outcome === "failure"));
  const steps = [at(data, "session", "timeline")].flat();
  const urls = [
    at(data, "targetUrl"),
    at(data, "session", "finalUrl"),
    ...steps.map((step) => at(step, "url")),
  ];
  const fields = {
    id: at(record, "id"),
    type: at(record, "type"),
    text: truncate(text, MAX_MEMORY_CHARS),
    domain: at(record, "metadata", "domain") ?? "",
    sites: [...new Set(urls.flatMap((url) => siteOf(String(url)) ?? []))],
    outcome: outcome === "success" ? "completed" : outcome,
    runs,
    successes: Math.round(runs * Number(at(data, "successRate") ?? outcome === "success")),
    createdAt: at(record, "createdAt"),
    updatedAt: at(record, "updatedAt") ?? at(record, "createdAt"),
  };
  return { fields, isShortened: text.length > MAX_MEMORY_CHARS };
}
