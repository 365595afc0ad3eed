// What the key from a pairing may do, and what revoking it ends.
import { ensure, expect, http, join, lazy, pair, refused, register, talk, until } from "./lib.mjs";

const device = lazy(register);
const paired = lazy(async () => pair(await device()));
const revoke = async (session) =>
  expect(await http("POST /api/pair/revoke", { session }), 200, { revoked: true });

export const compat = {
  async "revoking ends that session and leaves the device and other sessions alone"() {
    const [kept, gone] = [await paired(), await pair(await device())];
    const extension = await join(await device(), "extension");
    const dashboard = await join(kept.hashKey, "dashboard");
    await revoke(gone.sessionToken);
    expect(await http("GET /api/pair/validate", { session: gone.sessionToken }), 200, { valid: false });
    expect(await http("GET /api/pair/validate", { session: kept.sessionToken }), 200, { valid: true });
    await talk(extension, dashboard);
  },
};

export const hardening = {
  async "pairing does not reveal the device key"() {
    const session = await paired();
    const validated = await http("GET /api/pair/validate", { session: session.sessionToken });
    ensure(!JSON.stringify(session).includes(await device()), "exchange returned the device key");
    ensure(!validated.text.includes(await device()), "validate returned the device key");
  },
  async "a paired key cannot join as the extension"() {
    await refused((await paired()).hashKey, "extension");
  },
  async "a paired key cannot generate pairings"() {
    const { status } = await http("POST /api/pair/generate", { key: (await paired()).hashKey });
    ensure(status === 401 || status === 403, `generate gave ${status}, expected 401 or 403`);
  },
  async "revoking closes the open socket within 2 s"() {
    const session = await pair(await device());
    const dashboard = await join(session.hashKey, "dashboard");
    await revoke(session.sessionToken);
    await until(() => dashboard.closeCode, "the socket stayed open", 2000);
  },
  async "a revoked key stops working"() {
    const { hashKey: key, sessionToken } = await pair(await device());
    await revoke(sessionToken);
    await refused(key, "dashboard");
    expect(await http("GET /api/auth/validate", { key }), 200, { valid: false });
  },
};
