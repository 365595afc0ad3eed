// Gets the outside packages that these checks run on, once, under `target/`.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";

export const JUPYTER = "jupyter-server==2.21.3";
export const OCTOKIT = "@octokit/openapi@24.0.0";

/** The path of `wanted`, after running `commands` in the package's folder if it is not there yet. */
function obtain(name: string, wanted: string, commands: string[][]): string {
  const cwd = resolve("target", name.replace(/[^\w.]+/g, "-").replace(/^-/, ""));
  mkdirSync(cwd, { recursive: true });
  if (!existsSync(join(cwd, wanted)))
    for (const [program, ...args] of commands) execFileSync(program, args, { cwd });
  return join(cwd, wanted);
}

export const jupyterProgram = (): string =>
  obtain(JUPYTER, "bin/jupyter-server", [
    ["python3", "-m", "venv", "."],
    ["bin/pip", "install", "--quiet", JUPYTER],
  ]);

export function githubDocument(): string {
  const file = "package/generated/api.github.com.json";
  return obtain(OCTOKIT, file, [
    ["npm", "pack", "--silent", OCTOKIT],
    ["tar", "xzf", `octokit-openapi-${OCTOKIT.split("@").at(-1)}.tgz`, file],
  ]);
}
