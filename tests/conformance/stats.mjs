import { ensure, expect, http, isText } from "./lib.mjs";

const get = (path, headers) => http(`GET /api/public-stats/${path}`, { headers });
const all = (names, predicate) => Object.fromEntries(names.split(" ").map((name) => [name, predicate]));

export const compat = {
  async "the headline has the fields the stats page reads, and no identifiers"() {
    const reply = await get("global");
    expect(reply, 200, {
      generated_at: Date.parse,
      active_count_version: 2,
      active_metric_semantics: "reported_registry_count_v2",
      ...all(
        "active_users_now active_agents_now active_agents_reporting_users_now avg_agents_per_reporting_user",
        Number.isFinite,
      ),
      ...all("users_365d tokens_total_lifetime tokens_24h agent_days_since_active_v2", Number.isFinite),
      ...all("popular_mcp_clients popular_regions", Array.isArray),
    });
    ensure(
      !/[0-9a-f]{8}(-[0-9a-f]{4}){3}-|[0-9a-f]{64}/i.test(reply.text),
      "the body holds a UUID or a hash",
    );
    ensure(!reply.headers.has("set-cookie"), "a cookie was set");
  },
  async "the series has three windows of days"() {
    const days = (v) =>
      Array.isArray(v) && v.every((d) => isText(d.day_utc) && d.unique_installs >= 0 && d.tokens >= 0);
    expect(await get("global/series"), 200, all("d30 d90 d365", days));
  },
  async "a matching ETag gets 304"() {
    const revalidate = async () =>
      get("global", { "If-None-Match": (await get("global")).headers.get("etag") });
    const first = await revalidate();
    // The cached body may be rebuilt between two requests, so allow one more try.
    expect(first.status === 304 ? first : await revalidate(), 304);
  },
};
