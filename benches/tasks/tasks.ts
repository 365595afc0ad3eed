// The tasks: the steps that a player takes, and a check of the result in the app's own data.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { App } from "../mirror/apps";
import { ORDERS } from "./grid-app";
import type { Player } from "./player";

export interface Task {
  name: string;
  /** Returns the answer, if the task asks for one. */
  play(player: Player, app: App): Promise<unknown>;
  check(app: App, answer: unknown): unknown;
}

export const YAML = 'jobs:\n  test:\n    steps:\n      - run: "make test"\n  lint:\n    needs: [test]\n';
export const PYTHON =
  "def total(n):\n    if n == 0:\n        return 0\n    return n + total(n - 1)\nprint(total(100))";
export const SCRIPT = 'if (msg.payload > 30) {\n    msg.topic = "hot";\n}\nreturn [msg];';
export const CSV = "city,visits\nLyon,12\n";

const readJson = ({ home }: App, path: string) => JSON.parse(readFileSync(join(home, path), "utf8"));

function fileToUpload(player: Player): string {
  const path = join(player.folder, "visits.csv");
  writeFileSync(path, CSV);
  return path;
}

function query({ home }: App, sql: string) {
  const code =
    "import json, sqlite3, sys; print(json.dumps(sqlite3.connect('db.sqlite3').execute(sys.argv[1]).fetchall()))";
  return JSON.parse(execFileSync("python3", ["-c", code, sql], { cwd: home, encoding: "utf8" }));
}

async function searchUsers(player: Player, { origin }: App, words: string): Promise<void> {
  await player.open(`${origin}/admin/`);
  await player.follow(/^link "Users"/);
  await player.type(/^(text|search)box "Search/, words);
  await player.follow(/^button "Search"/);
}

const django: Task[] = [
  {
    name: "Add a user, and make them staff in a group",
    async play(player, { origin }) {
      await player.open(`${origin}/admin/auth/user/`);
      await player.follow("Add user");
      await player.type("Username", "river");
      await player.type(/^(textbox|password) "Password:?"/, "plum-kettle-42");
      await player.type("Password confirmation", "plum-kettle-42");
      await player.follow("Save");
      await player.click(/^checkbox "Staff status/);
      await player.select(
        { label: /^(listbox|combobox|select) "(Available groups|Groups)/i, words: "groups" },
        "Team 7",
      );
      await player.click("Choose selected groups");
      await player.follow("Save");
    },
    check: (app) =>
      expect(
        query(
          app,
          `SELECT is_staff, name FROM auth_user u JOIN auth_user_groups ON user_id = u.id
           JOIN auth_group g ON g.id = group_id WHERE username = 'river'`,
        ),
      ).toEqual([[1, "Team 7"]]),
  },
  {
    name: "Find a user, and change their email address",
    async play(player, app) {
      await searchUsers(player, app, "user142");
      await player.follow(/^link "user142"/);
      await player.type("Email address", "moved@example.com");
      await player.follow("Save");
    },
    check: (app) =>
      expect(query(app, "SELECT username FROM auth_user WHERE email = 'moved@example.com'")).toEqual([
        ["user142"],
      ]),
  },
  {
    name: "Delete two users with a bulk action",
    async play(player, app) {
      await searchUsers(player, app, "user13");
      for (const near of ["user131", "user137"]) await player.click({ label: /^checkbox/, near });
      await player.select(/^(combobox|select) "Action/, "Delete selected users");
      await player.follow(/^button "(Go|Run)"/);
      await player.follow(/^button "Yes, I/);
    },
    check: (app) =>
      expect(
        query(app, "SELECT substr(username, 7) FROM auth_user WHERE username LIKE 'user13_'").join(""),
      ).toBe("02345689"),
  },
];

const askGitea = ({ origin, password }: App, path: string) =>
  fetch(new URL(path, `${origin}/api/v1/repos/mapper/`), {
    headers: { Authorization: `Basic ${btoa(`mapper:${password}`)}` },
  });

const gitea: Task[] = [
  {
    name: "Create a private repository with a README",
    async play(player, { origin }) {
      await player.open(`${origin}/repo/create`);
      await player.type(/^textbox "Repository Name/, "tools");
      await player.click(/^checkbox "Make repository private/i);
      await player.click({ label: /^checkbox "Initialize Repository/i, words: "Initialize" });
      await player.follow("Create Repository");
    },
    check: async (app) =>
      expect(await (await askGitea(app, "tools")).json()).toMatchObject({ private: true, empty: false }),
  },
  {
    name: "Commit an indented YAML file in Monaco",
    async play(player, { origin }) {
      await player.open(`${origin}/mapper/tools`);
      await player.click(/^(menu|button|combobox) .*"Add File/);
      await player.follow(/^\w+ "New File/);
      await player.type(/^textbox "Name your file/, "ci.yml");
      await player.type(/^\w+ "Editor content/, YAML);
      await player.follow(/^button "Commit Changes/);
    },
    check: async (app) => expect(await (await askGitea(app, "tools/raw/ci.yml")).text()).toBe(YAML),
  },
  {
    name: "Open an issue with an assignee and an attachment",
    async play(player, { origin }) {
      await player.open(`${origin}/mapper/tools/issues/new`);
      await player.type(/^textbox "Title/, "Count the visits");
      await player.upload(/^\w+ "Drop files/, fileToUpload(player));
      await player.follow(/^(?!generic)\w+ .*"Assignees/);
      await player.click({ label: /^(option|menuitem|link) "(mapper ?)+"/, isLast: true });
      await player.click(/^textbox "Title/);
      await player.follow(/^button "Create Issue/);
    },
    check: async (app) =>
      expect(await (await askGitea(app, "tools/issues/1")).json()).toMatchObject({
        title: "Count the visits",
        assignees: [{ login: "mapper" }],
        assets: [{ name: "visits.csv", size: CSV.length }],
      }),
  },
];

async function openLab(player: Player, { origin }: App): Promise<void> {
  await player.open(`${origin}/lab?reset`);
  await player.waitFor("Modified");
}

const jupyterlab: Task[] = [
  {
    name: "Write, run and save an indented function",
    async play(player, { origin }) {
      await player.open(`${origin}/lab/tree/multiples.ipynb?reset`);
      await player.waitFor("| Idle");
      await player.type({ label: /^textbox/, near: "values = [1 * i" }, PYTHON);
      await player.press("Shift+Enter");
      await player.waitFor("5050");
      await player.press("Control+s");
    },
    check(app) {
      const { source, outputs } = readJson(app, "files/multiples.ipynb").cells[1];
      expect([source.join(""), outputs[0].text]).toEqual([PYTHON, ["5050\n"]]);
    },
  },
  {
    name: "Upload a file, and rename it from its menu",
    async play(player, app) {
      await openLab(player, app);
      await player.upload(/^(button|clickable) "Upload Files/, fileToUpload(player));
      await player.click(/^\w+ "(Name: )?visits\.csv/, { isRight: true });
      await player.click(/^menuitem "Rename/);
      await player.type({ label: /^textbox/, near: "visits.csv" }, "cities.csv");
      await player.press("Enter");
    },
    check: ({ home }) => expect(readFileSync(join(home, "files/cities.csv"), "utf8")).toBe(CSV),
  },
];

async function openNodeRed(player: Player, { origin }: App): Promise<void> {
  await player.open(`${origin}/`);
  await player.waitFor("Sensors function 2");
}

const nodeRed: Task[] = [
  {
    name: "Rewrite a function node, and deploy",
    async play(player, app) {
      await openNodeRed(player, app);
      await player.follow({ label: /^\w+ "Sensors function 2"/ }, { isDouble: true });
      await player.type({ label: /^\w+ "Editor content/ }, SCRIPT);
      await player.follow("Done");
      await player.click("Deploy");
    },
    check: (app) =>
      expect(readJson(app, "flows.json").find(({ id }) => id === "Sensors-2-1").func).toBe(SCRIPT),
  },
  {
    name: "Drag in a node, wire it, and deploy",
    async play(player, app) {
      await openNodeRed(player, app);
      await player.drag(/^\w+ "link out"/, /^\w+ "Sensors function 3"/, { x: 40, y: 35 });
      await player.drag(
        { label: /output/i, near: "Sensors inject 3" },
        { label: /input/i, near: "link out" },
      );
      await player.click("Deploy");
    },
    check(app) {
      const flows = readJson(app, "flows.json");
      const added = flows.find(({ type }) => type === "link out");
      expect(flows.find(({ id }) => id === "Sensors-3-0").wires).toEqual([["Sensors-3-1", added?.id]]);
    },
  },
];

const grid: Task[] = [
  {
    name: "Filter to an order, and edit its quantity",
    async play(player, { origin }) {
      await player.open(origin);
      await player.type(/^textbox "Order Filter/, "A-2702");
      await player.waitFor("A-2702");
      await player.click({ label: /cell "2"/, near: "A-2702" }, { isDouble: true });
      await player.type(/^spinbutton/, "40");
      await player.press("Enter");
    },
    check: (app) =>
      expect(readJson(app, "orders.json").filter(({ quantity }) => quantity === 40)).toMatchObject([
        { order: "A-2702" },
      ]),
  },
  {
    name: "Sort by credit, and delete the largest",
    async play(player, { origin }) {
      await player.open(origin);
      for (const _ of ["ascending", "descending"]) await player.follow(/^columnheader "Credit/);
      await player.click({ label: /^checkbox/, near: largestCredit().order });
      await player.click("Delete selected");
    },
    check(app) {
      const left = readJson(app, "orders.json").map(({ order }) => order);
      expect(ORDERS.filter(({ order }) => !left.includes(order))).toEqual([largestCredit()]);
    },
  },
  {
    name: "Export the filtered rows, and read the file",
    async play(player, { origin }) {
      await player.open(origin);
      await player.type(/^textbox "Order Filter/, "A-250");
      await player.waitFor("A-2501");
      await player.click("Export");
      return (await player.readDownload()).match(/^"A-\d+/gm)?.length;
    },
    check: (app, answer) =>
      expect(answer).toBe(readJson(app, "orders.json").filter(({ order }) => order.includes("A-250")).length),
  },
];

const largestCredit = () => ORDERS.toSorted((a, b) => (b.credit ?? 0) - (a.credit ?? 0))[0];

/** An app's tasks run in this order, on one installation. */
export const TASKS = { django, gitea, jupyterlab, "node-red": nodeRed, "ag-grid": grid };
