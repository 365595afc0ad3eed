// Lets any model or person answer the autopilot's requests on real apps, through `send.mjs`. It runs until `quit`.
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "../../tests/e2e/harness";
import { Endpoint } from "./endpoint";
import { FOLDER, POLL_MS } from "./folder.mjs";
import { Session } from "./session";
import { WORDED_TASKS } from "./tasks";

const ALL_APPS = WORDED_TASKS.map(({ app }) => app);
const APPS = process.env.APPS?.toLowerCase().match(/[\w-]+/g) ?? ALL_APPS;
const APPROVALS = process.env.APPROVALS ?? "ask";

const commandFiles = (): string[] =>
  readdirSync(FOLDER)
    .filter((name) => name.endsWith(".command"))
    .sort()
    .map((name) => join(FOLDER, name));

/** Answers each command file with an output file, and logs both, until `quit`. */
async function serve(session: Session): Promise<void> {
  for (;;) {
    const [path] = commandFiles();
    if (!path) {
      await sleep(POLL_MS);
      continue;
    }
    const words = JSON.parse(readFileSync(path, "utf8"));
    const isQuit = words[0] === "quit";
    const output = isQuit
      ? [...session.outcomes.values()].join("\n")
      : await session.run(words).catch((error) => `Error: ${error.message}`);
    appendFileSync(join(FOLDER, "transcript.txt"), `>>> ${JSON.stringify(words)}\n${output}\n\n`);
    writeFileSync(path, output);
    renameSync(path, path.replace(/command$/, "output"));
    if (isQuit) return;
  }
}

test("the autopilot on real apps, answered through files", async ({ owner, site }) => {
  test.setTimeout(0);
  expect(ALL_APPS, "APPS").toEqual(expect.arrayContaining(APPS));
  expect(["ask", "approve", "refuse"], "APPROVALS").toContain(APPROVALS);
  mkdirSync(FOLDER, { recursive: true });
  for (const stale of commandFiles()) rmSync(stale);
  const endpoint = new Endpoint(site, FOLDER);
  await owner.service("providers", "save", {
    provider: "custom",
    endpoint: endpoint.url,
    model: "files",
    key: "",
  });
  await owner.change({ maxMinutes: 600, fewerTools: process.env.FEWER_TOOLS === "1" });
  // Without a listener, Playwright would dismiss a page's dialog before the autopilot sees it.
  owner.context.on("dialog", () => undefined);
  const tasks = WORDED_TASKS.filter(({ app }) => APPS.includes(app));
  const session = new Session(owner, endpoint, tasks, APPROVALS);
  writeFileSync(join(FOLDER, "pid"), String(process.pid));
  console.log(`Ready. The transcript is in ${FOLDER}.`);
  try {
    await serve(session);
  } finally {
    await session.close();
  }
  console.log([...session.outcomes.values()].join("\n"));
});
