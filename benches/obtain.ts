// Fetches an outside package for a benchmark, once, into a folder of its own under `target/`.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";

/** The path of `wanted`, after running `commands` in the package's folder if it is not there yet. */
export function obtain(name: string, wanted: string, commands: string[][]): string {
  const cwd = resolve("target", name.replace(/[^\w.]+/g, "-").replace(/^-/, ""));
  mkdirSync(cwd, { recursive: true });
  if (!existsSync(join(cwd, wanted)))
    for (const [program, ...args] of commands) execFileSync(program, args, { cwd });
  return join(cwd, wanted);
}
