// How often a source pings the relay, and how soon it gives up on a silent one.
import { expect, onTestFinished, test, vi } from "vitest";
import { Publisher } from "../../web/relay/source/publisher";

const PEER = { peer: 1, grantId: "grant", name: "Phone", scope: "view", dialect: "native" };

/** A publisher on a scripted socket and clock. `events` are its pings and its loss, with their times in seconds. */
function source({ opens = true } = {}) {
  vi.useFakeTimers({ now: 0 });
  const relay = { answers: true, socket: undefined };
  const events = [];
  class Socket {
    static OPEN = 1;
    readyState = opens ? 1 : 0;
    constructor() {
      relay.socket ??= this;
    }
    send() {
      events.push(`ping ${Date.now() / 1000}`);
      if (relay.answers) this.onmessage({ data: '{"type":"pong"}' });
    }
    close() {}
  }
  vi.stubGlobal("WebSocket", Socket);
  const controller = new AbortController();
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const onLinkStatus = (status) => {
    if (status === "open") return;
    events.push(`lost ${Date.now() / 1000}`);
    controller.abort();
  };
  const ignore = () => undefined;
  const options = {
    server: "",
    token: "key",
    grants: { get: ignore, refresh: async () => undefined },
    onStart: ignore,
    onStop: ignore,
    onWatchers: ignore,
    onLinkStatus,
  };
  vi.stubGlobal("fetch", async () => Response.json({ valid: true }));
  new Publisher(options, controller.signal);
  if (opens) relay.socket.onopen();
  const announce = (payload) =>
    relay.socket.onmessage({ data: JSON.stringify({ type: "relay:watchers", payload }) });
  const after = (seconds: number) => vi.advanceTimersByTime(seconds * 1000) && events.splice(0);
  return { relay, announce, after };
}

test("an unwatched source pings every 25 s, and a watched one every 5 s", () => {
  const { announce, after } = source();
  expect(after(60)).toEqual(["ping 25", "ping 50"]);
  announce({ watchers: [PEER] });
  expect(after(10)).toEqual(["ping 65", "ping 70"]);
  announce({ watchers: [], agents: [{ ...PEER, scope: "agent" }] });
  expect(after(10)).toEqual(["ping 75", "ping 80"]);
  announce({ watchers: [] });
  expect(after(30)).toEqual(["ping 105"]);
});

test.each([
  ["watched", [PEER], ["ping 5", "ping 10", "lost 15"]],
  ["unwatched", [], ["ping 25", "ping 30", "lost 35"]],
])("a %s source gives up after two unanswered pings", (_, watchers, events) => {
  const { relay, announce, after } = source();
  announce({ watchers });
  relay.answers = false;
  expect(after(60)).toEqual(events);
});

test("a socket that never opens is given up after 15 s", () => {
  expect(source({ opens: false }).after(60)).toEqual(["lost 15"]);
});
