// Starts real web apps on loopback, each with made-up data in a temporary folder and its update checks off.
//
//   const app = await startApp("jupyterlab");
//   await app.enter(await owner.open("about:blank"));
//   await app.close();
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
const GITEA = "gitea=1.25.5";
const NOBODY_UID = 65_534;

const START_TIMEOUT_MS = 120_000;

/** Where the browser finds an app. Any host under `.test` is loopback to it. */
interface Address {
  host: string;
  port: number;
  /** Empty, or a path such as `/tools`. */
  prefix: string;
}

interface Setup {
  /** The program and arguments that serve the app. */
  command: string[];
  env?: Record<string, string>;
  /** The user to run it as, if not this one. */
  uid?: number;
  /** The password of its one account, if it has one. */
  password?: string;
  /** Logs in if need be, and waits until the app's first screen is drawn. */
  enter(tab: Page, url: string): Promise<void>;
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

function jupyterLab(home: string, { host, port, prefix }: Address): Setup {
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
      ...[`--ServerApp.base_url=${prefix}/`, `--ServerApp.local_hostnames=${host}`],
      "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
      "--LabApp.extension_manager=readonly",
    ],
    env: { JUPYTER_TOKEN: token },
    async enter(tab, url) {
      await tab.goto(`${url}/login?next=${encodeURIComponent(`${prefix}/lab/tree/multiples.ipynb?reset`)}`);
      await tab.locator("#password_input").fill(token);
      await tab.locator("#password_input").press("Enter");
      await tab.getByText("| Idle").waitFor({ timeout: START_TIMEOUT_MS });
      await tab.locator("#jupyterlab-splash").waitFor({ state: "hidden" });
    },
  };
}

function django(home: string, { host, port, prefix }: Address): Setup {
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
  const edit = (file: string, from: RegExp, to: string) =>
    write(join(home, "project", file), readFileSync(join(home, "project", file), "utf8").replace(from, to));
  edit("settings.py", /ALLOWED_HOSTS = .*/, `ALLOWED_HOSTS = ["127.0.0.1", "${host}"]`);
  edit("urls.py", /["']admin\/["']/, `"${`${prefix}/admin/`.slice(1)}"`);
  return {
    command: [...manage, "runserver", "--noreload", `127.0.0.1:${port}`],
    async enter(tab, url) {
      await tab.goto(`${url}/admin/login/?next=${prefix}/admin/`);
      await tab.getByLabel("Username").fill("admin");
      await tab.getByLabel("Password").fill(password);
      await tab.getByRole("button", { name: "Log in" }).click();
      await tab.waitForURL(`${url}/admin/`);
    },
  };
}

function nodeRed(home: string, { port, prefix }: Address): Setup {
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
    httpAdminRoot: `${prefix}/`,
    flowFile: "flows.json",
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { autoInstall: false, palette: { allowInstall: false } },
    editorTheme: { tours: false, palette: { catalogues: [] } },
  };
  write(join(home, "settings.js"), `module.exports = ${JSON.stringify(settings)}`);
  return {
    command: [process.execPath, program, "--userDir", home],
    async enter(tab, url) {
      await tab.goto(`${url}/`);
      await tab.locator("#Sensors-1-0").waitFor({ timeout: START_TIMEOUT_MS });
      await tab.locator("#red-ui-loading-progress").waitFor({ state: "hidden" });
    },
  };
}

function gitea(home: string, { host, port, prefix }: Address): Setup {
  const program = obtain(GITEA, "env/bin/gitea", [
    ["micromamba", "create", "--yes", "--quiet", "--prefix", "./env", "--channel", "conda-forge", GITEA],
  ]);
  const sections = {
    server: {
      ...{ HTTP_ADDR: "127.0.0.1", HTTP_PORT: port, ROOT_URL: `http://${host}:${port}${prefix}/` },
      ...{ USE_SUB_URL_PATH: true, DISABLE_SSH: true, OFFLINE_MODE: true },
    },
    database: { DB_TYPE: "sqlite3" },
    security: { INSTALL_LOCK: true },
    "cron.update_checker": { ENABLED: false },
  };
  const lines = Object.entries(sections).flatMap(([name, values]) => [
    `[${name}]`,
    ...Object.entries(values).map((pair) => pair.join(" = ")),
  ]);
  write(join(home, "app.ini"), lines.join("\n"));
  // Gitea does not run as root.
  const uid = process.getuid?.() === 0 ? NOBODY_UID : undefined;
  if (uid) for (const path of [home, join(home, "app.ini")]) chownSync(path, uid, uid);
  const options = ["--work-path", home, "--config", join(home, "app.ini")];
  const password = randomUUID();
  const user = ["--username", "mapper", "--email", "mapper@example.com", "--password", password];
  for (const args of [["migrate"], ["admin", "user", "create", ...user, "--must-change-password=false"]])
    execFileSync(program, [...options, ...args], {
      uid,
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home },
    });
  return {
    command: [program, ...options, "web"],
    uid,
    password,
    async enter(tab, url) {
      await tab.goto(`${url}/user/login`);
      await tab.locator("#user_name").fill("mapper");
      await tab.locator("#password").fill(password);
      await tab.locator("#password").press("Enter");
      await tab.waitForURL(`${url}/`);
    },
  };
}

const SETUPS = { jupyterlab: jupyterLab, django, "node-red": nodeRed, gitea };

export interface App {
  origin: string;
  /** The folder that holds its data. */
  home: string;
  password?: string;
  /** Opens the app in `tab`, logged in, and waits until its first screen is drawn. */
  enter(tab: Page): Promise<void>;
  close(): Promise<void>;
}

/** Starts an app with fresh data. The first start also fetches it, which needs python3 with venv, or for Gitea micromamba. */
export async function startApp(
  name: keyof typeof SETUPS,
  { host = "127.0.0.1", prefix = "" } = {},
): Promise<App> {
  const [home, port] = [mkdtempSync(join(tmpdir(), `fsb-${name}-`)), await freePort()];
  const { command, env, uid, password, enter } = SETUPS[name](home, { host, port, prefix });
  const options = { uid, cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } };
  const server = spawn(command[0], command.slice(1), { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  const origin = `http://${host}:${port}`;
  const close = async () => {
    server.kill();
    await exited;
    rmSync(home, { recursive: true, maxRetries: 10 });
  };
  try {
    await expect(() => fetch(`http://127.0.0.1:${port}`, { redirect: "manual" })).toPass({
      timeout: START_TIMEOUT_MS,
    });
  } catch (cause) {
    await close();
    throw new Error(`${name} did not start: ${command.join(" ")}`, { cause });
  }
  return { origin, home, password, enter: (tab) => enter(tab, origin + prefix), close };
}
