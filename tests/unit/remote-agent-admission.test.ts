// A remote agent's call runs only under an agent's grant in the extension's own record, whatever the relay lists.
import { signal } from "@preact/signals-core";
import { expect, test } from "vitest";
import { RemoteAgents } from "../../extension/background/mcp/remote-agents";
import { Kind } from "../../web/relay/protocol/frame";
import { frameOf, jsonOf, pass, Room } from "./support/scripted-relay";

test.each([
  ["an unknown grant", () => "unknown", "ACCESS_UNKNOWN"],
  ["a device's grant", (room) => room.grant("link").id, "ACCESS_UNKNOWN"],
  ["an expired access", (room) => room.grant("plain", "agent", 0).id, "ACCESS_UNKNOWN"],
  ["a real access, under the strict setting", (room) => room.grant("plain", "agent").id, "NOT_ENCRYPTED"],
  ["a real access", (room) => room.grant("plain", "agent").id, "ran"],
])("the relay lists an agent with %s", async (_, grantIn, answer) => {
  const room = new Room();
  const tab = await room.watch();
  const ran = [];
  new RemoteAgents({
    account: { recordOf: (id) => room.records.get(id), registration: signal(), refresh() {} },
    agents: { list: signal([]) },
    connection: { onCall: room.onCall, publisher: signal(room.publisher) },
    settings: signal({ onlyVerified: answer === "NOT_ENCRYPTED" }),
    grantSites: { get: () => [] },
    backgroundCalls: {
      call: async (_caller, tool, _args, options) => ran.push([tool, options.accessEndsAt]) && "ran",
    },
  });
  room.agents = [{ peer: 99, grantId: grantIn(room), name: "Agent", scope: "agent", dialect: "native" }];
  room.announce();
  room.tellSource(frameOf(Kind.Control, 99, { type: "mcp:call", payload: { tool: "list_tabs" } }));
  await pass();
  expect(JSON.stringify(jsonOf(room.frames.find(({ peer }) => peer === 99)))).toContain(answer);
  const expiry = room.records.get(room.agents[0].grantId)?.expiresAt;
  expect([ran, tab.status.encryption.others]).toEqual(
    answer === "ran" ? [[["list_tabs", expiry]], ["agent"]] : [[], []],
  );
});
