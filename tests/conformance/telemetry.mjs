import { randomUUID } from "node:crypto";
import { expect, http } from "./lib.mjs";

// One fixed install, so that repeated runs stay inside the daily budget of installs per address.
const install_uuid = "00000000-0000-4000-8000-00000000c0de";

const event = (overrides) => ({
  event_id: randomUUID(),
  install_uuid,
  ts_minute: Math.floor(Date.now() / 60_000) * 60_000,
  mcp_client: "unknown",
  model: "unknown",
  tokens_in: 0,
  tokens_out: 0,
  active_agent_count: 0,
  event_type: "periodic",
  active_count_version: 2,
  ...overrides,
});
const post = (events, headers) => http("POST /api/telemetry/events", { body: { events }, headers });

export const compat = {
  async "a batch is stored once, and again only after forget"() {
    const batch = [
      event({ model: null }),
      event({ event_type: "install_announce", active_count_version: 0 }),
      event({ mcp_client: "OpenClaw 🦀", tokens_in: 5, tokens_out: 7 }),
    ];
    expect(await post(batch), 200, { accepted: 3, inserted: 3 });
    expect(await post(batch), 200, { inserted: 0 });
    expect(await http("POST /api/telemetry/forget", { body: { install_uuid } }), 204);
    expect(await post(batch), 200, { inserted: 3 });
  },
  async "Sec-GPC gets 204 and stores nothing"() {
    const batch = [event()];
    expect(await post(batch, { "Sec-GPC": "1" }), 204);
    expect(await post(batch), 200, { inserted: 1 });
  },
  async "a field outside the allowlist is refused"() {
    expect(await post([event({ url: "https://example.test/" })]), 400, { error: "unknown_field" });
  },
  async "more than 50 events are refused"() {
    expect(await post(Array.from({ length: 51 }, () => event())), 400, { error: "batch_too_large" });
  },
  async "an event older than seven days is refused"() {
    expect(await post([event({ ts_minute: Date.now() - 8 * 86_400_000 })]), 400, {
      error: "timestamp_out_of_window",
    });
  },
  async "a body over 32 KiB gets 413"() {
    expect(await post([event({ model: "m".repeat(33_000) })]), 413);
  },
  async "optout answers alike for known and unknown installs"() {
    const optout = (id) => http("POST /api/telemetry/optout", { body: { install_uuid: id } });
    expect(await optout(install_uuid), 204);
    expect(await optout(randomUUID()), 204);
    expect(await optout("not-a-uuid"), 400, { error: "invalid_install_uuid" });
  },
};
