import { closeSockets, setBase } from "./lib.mjs";

// `pair` goes last: its burst of exchanges may use up a rate limit.
const TOPICS = ["auth", "telemetry", "stats", "relay", "presence", "replay", "sessions", "pair"];
const GROUPS = ["compat", "hardening"];
const DEADLINE = Date.now() + 28_000;

const [base, ...selectors] = process.argv.slice(2);
if (!/^https?:\/\//.test(base ?? "") || selectors.some((s) => ![...TOPICS, ...GROUPS].includes(s))) {
  console.error(`usage: node run.mjs http://127.0.0.1:PORT [${[...GROUPS, ...TOPICS].join("|")}]...`);
  process.exit(2);
}
setBase(base);

const select = (all) =>
  all.some((x) => selectors.includes(x)) ? all.filter((x) => selectors.includes(x)) : all;

function beforeDeadline(check) {
  const late = new Error("the run is out of time");
  if (Date.now() >= DEADLINE) throw late;
  let timer;
  const expiry = new Promise((_, reject) => (timer = setTimeout(reject, DEADLINE - Date.now(), late)));
  return Promise.race([check(), expiry]).finally(() => clearTimeout(timer));
}

let passed = 0;
let failed = 0;
for (const topic of select(TOPICS)) {
  const groups = await import(`./${topic}.mjs`);
  for (const group of select(GROUPS)) {
    for (const [name, check] of Object.entries(groups[group] ?? {})) {
      try {
        await beforeDeadline(check);
        passed++;
      } catch (error) {
        failed++;
        const why = [error.message, error.cause?.code].filter(Boolean).join(": ");
        console.log(`FAIL ${group}/${topic}: ${name}: ${why.replace(/\s+/g, " ").slice(0, 200)}`);
      }
      await closeSockets();
    }
  }
}
console.log(`${passed} passed, ${failed} failed`);
process.exit(failed ? 1 : 0);
