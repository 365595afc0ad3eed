// Which typed values become known secrets, and where they are then removed.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { toStep } from "../../extension/background/features/history/sanitize";
import { TypedSecretTracker } from "../../extension/background/features/history/typed-secret-tracker";
import { questionForViewers, stepForViewers } from "../../extension/background/supervision/viewer-privacy";
import { TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";
import { describeTab } from "../../extension/shared/tab-policy";
import {
  describeSecret,
  hideTypedSecrets,
  secretRemover,
  typedSecrets,
} from "../../extension/shared/typed-secrets";
import { createDispatch } from "./support/dispatch";
import { stubLocks } from "./support/locks";

vi.mock("../../extension/background/platform/key-store", async (original) => {
  const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, [
    "encrypt",
    "decrypt",
  ]);
  return { ...(await original()), loadKey: async () => key };
});

const RULES = { neverShare: [], origins: [], files: false };
const finished = (name, args, page = {}, result = {}, reason = "") => ({
  tool: TOOL_DEFINITIONS.get(name),
  args,
  result: { success: true, ...result },
  step: { reason, url: "", at: 1 },
  page: { fingerprints: new Map(), secretTexts: [], ...page },
});
const SECRET_FIELD = { receivedSecret: true };

/** Starts a tracker during a run of `task`, and returns a function that reports a finished call to it. */
async function track(task = "") {
  await createDispatch();
  stubLocks();
  const dispatcher = { listeners: new Set() };
  (await TypedSecretTracker.load()).watch({ dispatcher }, () => ({ task }));
  return (...call) => {
    for (const listener of dispatcher.listeners) listener(finished(...call));
  };
}

test.each([
  ["admin", "Log in as admin with password <admin>, then open the admin panel at /admin/users"],
  ["admin", "Sign in with admin/<admin> at https://a.test/admin"],
  ["admin", "Use <admin> as the password. The administrator knows."],
  ["admin", "<admin>"],
  ["1234", "The PIN for my card is <1234>. Ship order 1234 to 12345 Elm Street"],
  ["1234", "Type <1234> into the box"],
  ["tiger", "Unlock it using <tiger> and go on"],
  ["password", 'The password is "<password>". Then change the password.'],
  ["hunter2", "<hunter2> is not hunter22, 密码是<hunter2>, ?q=a%20<hunter2>"],
  ["482193", "Code <482 193>, order 14821935"],
  ["4111111111111111", "Pay with <4111-1111-1111-1111>"],
  ["p@ss w*rd!", "x<p@ss w*rd!>y, <p%40ss+w*rd%21>, <p@ss w\\*rd!>"],
  ["redacted", "Use <redacted>"],
])("%s goes from just the marked places of: %s", (secret, marked) => {
  const text = marked.replace(/[<>]/g, "");
  const remove = secretRemover([describeSecret(secret, [text])]);
  expect(remove(text)).toBe(marked.replace(/<.*?>/g, "[redacted]"));
  expect(remove(remove(text))).toBe(remove(text));
});

test("a common word leaves other texts, ids and states alone", () => {
  const secrets = ["admin", "1234", "running"].map((one) => describeSecret(one, [`Get in using ${one} now`]));
  const task = {
    id: "1234",
    status: "running",
    text: "Open the admin page, enter admin mode, keep 1234 running",
  };
  expect(secretRemover(secrets)(task)).toEqual(task);
});

test("any secret goes from the task that gave it", () => {
  const secrets = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.string({ unit: "grapheme", minLength: 1, maxLength: 300, size: "max" }),
  );
  const property = fc.property(secrets, (secret) => {
    fc.pre(secret.trim() !== "");
    const task = `ЖЖ ${secret.trim()} ЩЩ`;
    expect(secretRemover([describeSecret(secret, [task])])(task)).toBe("ЖЖ [redacted] ЩЩ");
  });
  fc.assert(property, { seed: 5, numRuns: 40 });
});

test.each([
  ["type_text", (call) => call("type_text", { selector: "e1", text: "Xy 7-plum" }, SECRET_FIELD)],
  ["insert_text", (call) => call("insert_text", { text: "Xy 7-plum" }, SECRET_FIELD)],
  [
    "a fill_form that fails",
    (call) => {
      const fields = ["ann@a.test", "Xy 7-plum"].map((value) => ({ selector: "e1", value }));
      call("fill_form", { fields }, { secretTexts: ["Xy 7-plum"] }, { success: false, filled: [{}] });
    },
  ],
  [
    "keys",
    (call) => {
      for (const key of ["Ctrl+A", "X", "y", "Space", "8", "Backspace", ..."7-plum"])
        call("press_key", { key }, SECRET_FIELD);
    },
  ],
])("a secret typed by %s is known, also to a new worker, and is not stored in the clear", async (_, type) => {
  const task = "Get in as ann@a.test using Xy 7-plum today";
  const call = await track(task);
  expect(hideTypedSecrets(task)).toBe(task);
  type(call);
  await navigator.locks.request("typed-secrets", () => undefined);
  const stored = JSON.stringify(await chrome.storage.session.get("typed-secrets"));
  expect(stored).toMatch(/^\{"typed-secrets":\{"iv":"\w+","data":"[\da-f]+"\}\}$/);
  typedSecrets.value = [];
  await TypedSecretTracker.load();
  expect(hideTypedSecrets(task)).toBe("Get in as ann@a.test using [redacted] today");
});

test("long secrets push out the oldest, and one that no text could hold pushes out none", async () => {
  const call = await track();
  for (const text of [..."abcde"].map((letter) => letter.repeat(50_000)).concat("f".repeat(1_000_000)))
    call("insert_text", { text }, SECRET_FIELD);
  await navigator.locks.request("typed-secrets", () => undefined);
  expect(typedSecrets.value.map(({ value }) => value[0])).toEqual([..."bcde"]);
});

test("steps, questions and the shared tab lose a typed secret", async () => {
  const call = await track();
  call("type_text", { selector: "e1", text: "plum-42!" }, SECRET_FIELD);
  call("press_key", { key: "q" }, SECRET_FIELD, {}, "Press q");
  await navigator.locks.request("typed-secrets", () => undefined);
  const [text, url] = ["Try plum-42!", "https://a.test/?p=plum-42%21"];
  const step = { agent: "A", tool: "click", reason: text, url, result: text };
  const privacy = { rules: RULES, isPrivateTab: () => false };
  const seen = JSON.stringify([
    stepForViewers(step, [step], privacy),
    questionForViewers({ title: text, detail: text, choices: [text] }, RULES),
    describeTab({ id: 1, url, title: text }, RULES),
  ]);
  expect(seen.match(/plum|\[redacted\]/g)).toEqual(Array(8).fill("[redacted]"));
  expect(hideTypedSecrets(["Press q", "Type q in the box"])).toEqual([
    "Press [redacted]",
    "Type q in the box",
  ]);
});

test.each([
  ["type_text", { selector: "#search", text: "rolling pin 40cm" }],
  ["type_text", { selector: "#password-reset input[name=email]", text: "ann@a.test" }],
  ["type_text", { selector: "#signature", text: "Best regards" }],
  ["type_text", { selector: "e1", text: "Paris" }, { targetInfo: { text: "City" } }, { success: false }],
  [
    "fill_form",
    { fields: [{ selector: "e1", value: "true" }] },
    { fingerprints: new Map([["e1", { role: "checkbox", text: "Show password" }]]) },
  ],
  ["invoke_capability", { slug: "a.b", params: { pin: true, token_count: 3, page_token: "b" } }],
  ["execute_js", { code: "const token = next(); search.value = 'secret garden'" }],
])("%s keeps %j whole", (...call) => {
  const { step, secrets } = toStep(finished(...call), "tab-1");
  expect([step.arguments, step.isRedacted, secrets]).toEqual([call[1], undefined, []]);
});
