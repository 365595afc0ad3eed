// Sends one command to a running `autopilot.spec.ts`, and prints what happens next. With no arguments it lists the commands.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FOLDER, POLL_MS } from "./folder.mjs";

/** An app's first start also installs it. */
const TIMEOUT_MS = 540_000;
const USAGE = `Usage: node benches/autopilot/send.mjs COMMAND
  list                        the tasks, by number, and the outcomes so far
  start NUMBER                start that task in a new chat, on its app's first page
  open APP                    begin a new chat on the app's first page
  say TEXT                    as the user: a task, a follow-up, or during a run a steering message
  reply [TEXT] [TOOL JSON]... as the model: answer the open request with text, calls or both
  cut [TEXT] [TOOL JSON]...   the same, but cut off by the length limit
  approve | refuse | answer TEXT   as the user: answer the open card
  tools [NAME]...             the system prompt and all tools, or only the named tools
  wait                        show the open request or card again, or wait for the next
  stop | quit                 stop the run, or the harness`;

function fail(message) {
  console.error(message);
  process.exit(1);
}

function isHarnessRunning() {
  try {
    return process.kill(Number(readFileSync(join(FOLDER, "pid"), "utf8")), 0);
  } catch {
    return false;
  }
}

const words = process.argv.slice(2);
if (words.length === 0) fail(USAGE);
if (!isHarnessRunning()) fail(`No harness serves ${FOLDER}. Start it, and wait for "Ready".`);
const id = `${Date.now()}-${process.pid}`;
const [draft, output] = [join(FOLDER, `${id}.tmp`), join(FOLDER, `${id}.output`)];
writeFileSync(draft, JSON.stringify(words));
renameSync(draft, join(FOLDER, `${id}.command`));
for (const deadline = Date.now() + TIMEOUT_MS; !existsSync(output); await sleep(POLL_MS)) {
  if (Date.now() > deadline) fail("The harness has not answered.");
  if (!isHarnessRunning() && !existsSync(output)) fail("The harness has ended.");
}
const text = readFileSync(output, "utf8");
rmSync(output);
if (text.startsWith("Error: ")) fail(text);
console.log(text);
