// Gets the outside packages that these checks run on, once, under `target/`.
import { obtain } from "../obtain";

export const JUPYTER = "jupyter-server==2.21.3";
export const OCTOKIT = "@octokit/openapi@24.0.0";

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
