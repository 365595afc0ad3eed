import { expect, http, lazy, refused, register, UNKNOWN_SECRET } from "./lib.mjs";

const device = lazy(register);
const validate = (key) => http("GET /api/auth/validate", { key });

export const compat = {
  async "a registered key validates"() {
    expect(await validate(await device()), 200, { valid: true });
  },
  async "an unknown or missing key is 200 with valid false"() {
    expect(await validate(UNKNOWN_SECRET), 200, { valid: false });
    expect(await validate(), 200, { valid: false });
  },
  async "a keyed route gives 401 without a valid key"() {
    expect(await http("POST /api/pair/generate"), 401);
    expect(await http("POST /api/pair/generate", { key: UNKNOWN_SECRET }), 401);
  },
  async "the upgrade is refused without a valid key"() {
    await refused(UNKNOWN_SECRET, "extension");
    await refused(UNKNOWN_SECRET, "dashboard");
    await refused(undefined, "dashboard");
  },
};

export const hardening = {
  async "a malformed JSON body gets 400"() {
    expect(await http("POST /api/pair/exchange", { body: '{"token":' }), 400);
  },
};
