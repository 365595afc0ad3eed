// Starts real web apps on loopback, each with made-up data in a temporary folder and its update checks off.
//
//   const app = await startApp("jupyterlab");
//   await app.enter(await owner.open("about:blank"));
//   await app.close();
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { freePort } from "../../tests/e2e/harness/server";
import { obtain } from "../obtain";

export const PACKAGES = {
  jupyterlab: "jupyterlab==4.7.0",
  django: "django==5.2.20",
  "node-red": "node-red@4.1.18",
};
export type AppName = keyof typeof PACKAGES;

const START_TIMEOUT_MS = 120_000;

interface Setup {
  /** The program and arguments that serve the app. */
  command: string[];
  env?: Record<string, string>;
  /** Logs in if need be, and waits until the app's first screen is drawn. */
  enter(tab: Page, origin: string): Promise<void>;
}

const fromPypi = (requirement: string, program: string): string =>
  obtain(requirement, `bin/${program}`, [
    ["python3", "-m", "venv", "."],
    ["bin/pip", "install", "--quiet", requirement],
  ]);

function write(path: string, content: string | object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}

const range = (length: number) => Array.from({ length }, (_, i) => i + 1);

function jupyterLab(home: string, port: number): Setup {
  const cells = range(16).flatMap((n) => [
    { cell_type: "markdown", source: `## Step ${n}\n\nThe multiples of **${n}**, and their sum.` },
    {
      cell_type: "code",
      source: `values = [${n} * i for i in range(1, 13)]\nprint(values)\nprint(sum(values))`,
      execution_count: n,
      outputs: [
        {
          output_type: "stream",
          name: "stdout",
          text: `[${range(12)
            .map((i) => n * i)
            .join(", ")}]\n${78 * n}\n`,
        },
      ],
    },
  ]);
  write(join(home, "files/multiples.ipynb"), {
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
    cells: cells.map((cell) => ({ ...cell, metadata: {} })),
  });
  const settings = join(home, ".jupyter/lab/user-settings/@jupyterlab");
  write(join(settings, "apputils-extension/notification.jupyterlab-settings"), {
    fetchNews: "false",
    checkForUpdates: false,
  });
  const token = randomUUID();
  return {
    command: [
      fromPypi(PACKAGES.jupyterlab, "jupyter-lab"),
      ...["--no-browser", "--allow-root", "--ip=127.0.0.1", `--port=${port}`, "--port-retries=0"],
      `--ServerApp.root_dir=${join(home, "files")}`,
      "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
      "--LabApp.extension_manager=readonly",
    ],
    env: { JUPYTER_TOKEN: token },
    async enter(tab, origin) {
      await tab.goto(`${origin}/login?next=${encodeURIComponent("/lab/tree/multiples.ipynb?reset")}`);
      await tab.locator("#password_input").fill(token);
      await tab.locator("#password_input").press("Enter");
      await tab.getByText("| Idle").waitFor({ timeout: START_TIMEOUT_MS });
      await tab.locator("#jupyterlab-splash").waitFor({ state: "hidden" });
    },
  };
}

function django(home: string, port: number): Setup {
  const program = fromPypi(PACKAGES.django, "django-admin");
  const password = randomUUID();
  const manage = [join(dirname(program), "python"), "manage.py"];
  const data = `
from django.contrib.auth.models import Group, User
User.objects.create_superuser("admin", "admin@example.com", "${password}")
User.objects.bulk_create(User(username=f"user{n:03}", email=f"user{n:03}@example.com", is_staff=n % 5 == 0) for n in range(150))
Group.objects.bulk_create(Group(name=f"Team {n}") for n in range(12))`;
  for (const [file, ...args] of [
    [program, "startproject", "project", "."],
    [...manage, "migrate"],
    [...manage, "shell", "--command", data],
  ])
    execFileSync(file, args, { cwd: home });
  return {
    command: [...manage, "runserver", "--noreload", `127.0.0.1:${port}`],
    async enter(tab, origin) {
      await tab.goto(`${origin}/admin/login/?next=/admin/`);
      await tab.getByLabel("Username").fill("admin");
      await tab.getByLabel("Password").fill(password);
      await tab.getByRole("button", { name: "Log in" }).click();
      await tab.waitForURL(`${origin}/admin/`);
    },
  };
}

function nodeRed(home: string, port: number): Setup {
  const program = obtain(PACKAGES["node-red"], "node_modules/node-red/red.js", [
    ["npm", "install", "--prefix", ".", "--silent", "--ignore-scripts", "--no-audit", PACKAGES["node-red"]],
  ]);
  const flows = ["Sensors", "Alerts"].flatMap((label) => [
    { id: label, type: "tab", label },
    ...range(14).flatMap((row) =>
      ["inject", "function", "debug"].map((type, column) => ({
        id: `${label}-${row}-${column}`,
        type,
        z: label,
        name: `${label} ${type} ${row}`,
        ...{
          x: 130 + 240 * column,
          y: 70 * row,
          wires: column < 2 ? [[`${label}-${row}-${column + 1}`]] : [],
        },
        ...{ func: "return msg;", outputs: column < 2 ? 1 : 0, props: [], repeat: "", crontab: "" },
      })),
    ),
  ]);
  write(join(home, "flows.json"), flows);
  const settings = {
    uiHost: "127.0.0.1",
    uiPort: port,
    flowFile: "flows.json",
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { autoInstall: false, palette: { allowInstall: false } },
    editorTheme: { tours: false, palette: { catalogues: [] } },
  };
  write(join(home, "settings.js"), `module.exports = ${JSON.stringify(settings)}`);
  return {
    command: [process.execPath, program, "--userDir", home],
    async enter(tab, origin) {
      await tab.goto(origin);
      await tab.locator("#Sensors-1-0").waitFor({ timeout: START_TIMEOUT_MS });
      await tab.locator("#red-ui-loading-progress").waitFor({ state: "hidden" });
    },
  };
}

const SETUPS = { jupyterlab: jupyterLab, django, "node-red": nodeRed };

export interface App {
  origin: string;
  /** Opens the app in `tab`, logged in, and waits until its first screen is drawn. */
  enter(tab: Page): Promise<void>;
  close(): Promise<void>;
}

/** Starts an app with fresh data. The first start also fetches it, which needs python3 with venv. */
export async function startApp(name: AppName): Promise<App> {
  const [home, port] = [mkdtempSync(join(tmpdir(), `fsb-${name}-`)), await freePort()];
  const { command, env, enter } = SETUPS[name](home, port);
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } };
  const server = spawn(command[0], command.slice(1), { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  const origin = `http://127.0.0.1:${port}`;
  const close = async () => {
    server.kill();
    await exited;
    rmSync(home, { recursive: true, maxRetries: 10 });
  };
  try {
    await expect(() => fetch(origin)).toPass({ timeout: START_TIMEOUT_MS });
  } catch (cause) {
    await close();
    throw new Error(`${name} did not start: ${command.join(" ")}`, { cause });
  }
  return { origin, enter: (tab) => enter(tab, origin), close };
}
