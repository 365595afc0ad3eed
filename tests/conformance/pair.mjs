import {
  ensure,
  exchange,
  expect,
  generate,
  http,
  isText,
  join,
  lazy,
  pair,
  register,
  secondsAhead,
  talk,
  UNKNOWN_SECRET,
} from "./lib.mjs";

const device = lazy(register);
const validate = (session) => http("GET /api/pair/validate", { session });

export const compat = {
  async "a token carries its expiry and is exchanged once"() {
    const { token, expiresAt } = await generate(await device());
    ensure(secondsAhead(30, 600)(expiresAt), `token expiresAt = ${expiresAt}`);
    expect(await exchange(token), 200, {
      hashKey: isText,
      sessionToken: isText,
      expiresAt: secondsAhead(60, Infinity),
    });
    expect(await exchange(token), 410, { code: "pair_token_already_used" });
  },
  async "the keys from exchange and validate both open the device's room"() {
    const session = await pair(await device());
    const extension = await join(await device(), "extension");
    const first = await join(session.hashKey, "dashboard");
    await talk(extension, first);
    await first.close();
    const { hashKey } = expect(await validate(session.sessionToken), 200, { valid: true, hashKey: isText });
    await talk(extension, await join(hashKey, "dashboard"));
  },
  async "a new token cancels the unused one"() {
    const { token } = await generate(await device());
    await generate(await device());
    const { status, json } = await exchange(token);
    ensure([404, 410].includes(status) && isText(json?.code), `the old token gave ${status}`);
  },
  async "missing and unknown tokens get their error codes"() {
    expect(await exchange(undefined), 400, { code: "pair_token_required" });
    expect(await exchange(UNKNOWN_SECRET), 404, { code: "pair_token_invalid_or_expired" });
  },
  async "a missing or unknown session is 200 with valid false"() {
    expect(await validate(), 200, { valid: false });
    expect(await validate(UNKNOWN_SECRET), 200, { valid: false });
  },
  async "20 concurrent exchanges of one token give one success"() {
    const { token } = await generate(await device());
    const statuses = (await Promise.all(Array.from({ length: 20 }, () => exchange(token)))).map(
      (r) => r.status,
    );
    const losers = statuses.filter((status) => [404, 410, 429].includes(status));
    ensure(statuses.includes(200) && losers.length === 19, `statuses: ${statuses}`);
  },
};
