// The rules of the RPC through which the extension's pages call the worker.
import { expect, test, vi } from "vitest";
import { expose, rpcListener, validated } from "../../extension/background/ui-rpc";
import { defaultSettings, Settings } from "../../extension/shared/settings";

const EXTENSION = "chrome-extension://fsb";
vi.stubGlobal("location", { origin: EXTENSION });

class Counter {
  #count = 0;
  add(amount) {
    if (amount < 0) throw new Error("It only counts up.");
    this.#count += amount;
    return this.#count;
  }
  reset() {
    this.#count = 0;
  }
}

function serve() {
  const saved = [];
  const listener = rpcListener(
    Promise.resolve({
      counter: expose(new Counter(), ["add"]),
      settings: { save: validated(Settings, async (settings) => void saved.push(settings)) },
    }),
  );
  /** Resolves to the reply, or to "no reply" if the listener declines the message. */
  const send = (message, sender = { origin: EXTENSION }) =>
    new Promise((resolve) => listener(message, sender, resolve) || resolve("no reply"));
  const call = (service, method, ...args) => send({ service, method, args });
  return { send, call, saved };
}

test("a listed method runs on its own object, and its result or error comes back", async () => {
  const { call } = serve();
  expect(await call("counter", "add", 2)).toEqual({ value: 2 });
  expect(await call("counter", "add", 3)).toEqual({ value: 5 });
  expect(await call("counter", "add", -1)).toEqual({ error: "It only counts up." });
});

test.each([
  ["counter", "reset"],
  ["counter", "constructor"],
  ["counter", "toString"],
  ["counter", "__proto__"],
  ["constructor", "keys"],
  ["__proto__", "toString"],
  ["missing", "add"],
])("%s.%s is not listed, so it is refused", async (service, method) => {
  expect(await serve().call(service, method, {})).toEqual({
    error: `The worker has no method “${service}.${method}”.`,
  });
});

test.each([[null], [{}], [{ service: "counter", method: "add", args: 1 }]])(
  "%j is not a call",
  async (message) => {
    expect(await serve().send(message)).toEqual({ error: expect.stringContaining("Invalid input") });
  },
);

test.each([{ origin: "https://shop.example" }, { origin: "chrome-extension://other" }, {}])(
  "a call from %j neither runs nor gets a reply",
  async (sender) => {
    const { send, call } = serve();
    expect(await send({ service: "counter", method: "add", args: [1] }, sender)).toBe("no reply");
    expect(await call("counter", "add", 0)).toEqual({ value: 0 });
  },
);

test("a validated method gets the parsed value, and never an invalid one", async () => {
  const { call, saved } = serve();
  const defaults = defaultSettings("http://127.0.0.1:3847");
  expect(await call("settings", "save", { ...defaults, maxAgents: 0 })).toEqual({
    error: "Give a whole number from 1 to 64.",
  });
  await call("settings", "save", { ...defaults, neverShare: [" Bank.EXAMPLE "] });
  expect(saved).toEqual([{ ...defaults, neverShare: ["bank.example"] }]);
});
