// What is redacted as a secret in each place, and what ordinary text is left alone.
import fc from "fast-check";
import { expect, test } from "vitest";
import { looksPersonal } from "../../extension/background/features/site-maps/anonymize";
import {
  isSecretName,
  REDACTED,
  redactBody,
  redactByKey,
  redactSecrets,
  redactText,
  redactUrl,
} from "../../extension/shared/redact";
import { isSecretFieldName } from "../../web/mirror/capture/secret-names";
import { SecretRedactor } from "../../web/mirror/capture/secret-text";

const shortSecret = new SecretRedactor();
shortSecret.add(["737"]);

/** For each place, whether a value under `name` is hidden there. */
const PLACES = {
  key: (name) => isSecretName(name),
  url: (name) => !redactUrl(`https://a.test/?${name}=hush`).includes("hush"),
  prose: (name) =>
    ["hush4Xq9Zr7Lm2Vw8Tb", "481", "4821", "482193", "078-05-1120"].some(
      (value) => !redactText(`The ${name} is ${value}.`).includes(value),
    ),
  field: (name) => isSecretFieldName(name),
  label: (name) => !shortSecret.hide(`Its ${name}: 737, then`).includes("737"),
};

test.each([
  ["key url prose field label", "password, Password, pwd, PIN, cvv, cvc"],
  ["key url prose field", "passwd, passphrase, otp, totp"],
  ["key url prose field", "secret, token, ssn, apikey, api key, api_key, access-key, privateKey"],
  ["key url field label", "pass"],
  ["key url field", "card number, cardnumber"],
  ["key url", "jwt, signature, sig, credential, credentials, auth, authorization, cookie, csrf, xsrf"],
  ["url label", "code"],
  ["url", "key, session, sessionId, session_id, sid"],
  ["prose field label", "verification code, security code, 2fa code"],
  ["prose field label", "one-time code"],
  ["prose field", "Passwort, contraseña, mot de passe, senha, пароль, 密码, パスワード, 비밀번호"],
  ["field label", "cvn, cvv2, cvc2, csc, one time code, card code"],
  ["field", "2fa, mfa, ccnum, cc exp, card no, credit card expiry"],
  ["", "name, query, author, passenger, passport, keyboard, design, tokenizer, card, discard"],
])("the names that are secret in: %s", (places, names) => {
  for (const name of names.split(", ")) {
    const hiddenIn = Object.keys(PLACES).filter((place) => PLACES[place](name));
    expect(hiddenIn.join(" "), name).toBe(places);
  }
});

test.each([
  ["Log in, password: hunter22.", `Log in, password: ${REDACTED}.`],
  ['passcode "Tr0ub4dor&3" today', `passcode "${REDACTED}" today`],
  ["My PIN is 4821, cvv 737", `My PIN is ${REDACTED}, cvv ${REDACTED}`],
  ['{"token":"abc"}', `{"token":"${REDACTED}"}`],
  ['{"a":{"pin":1234},"amount":5000}', `{"a":{"pin":${REDACTED}},"amount":5000}`],
  ['{"password":"a\\"b c","amount":5000}', `{"password":"${REDACTED}","amount":5000}`],
  ['{"a":"{\\"apiKey\\":\\"hush\\"}"}', `{"a":"{\\"apiKey\\":\\"${REDACTED}\\"}"}`],
  ['{"note":"pin: 1234","amount":5000}', `{"note":"pin: ${REDACTED}","amount":5000}`],
  ["pay(pin:1234,amount:5000)", `pay(pin:${REDACTED},amount:5000)`],
  ["pin=1234;amount=5000", `pin=${REDACTED};amount=5000`],
  ["DB_PASSWORD=hush run --api-key=hush", `DB_PASSWORD=${REDACTED} run --api-key=${REDACTED}`],
  ["GET /in?user=ann&password=hush", `GET /in?user=ann&password=${REDACTED}`],
  ["postgres://ann:hush@db.test/shop", `postgres://ann:${REDACTED}@db.test/shop`],
  ["redis://:12#h@sh@cache.test", `redis://:${REDACTED}@cache.test`],
  ["Authorization: Basic YW5uOmh1c2g=", `Authorization: Basic ${REDACTED}`],
  [
    "[![ci](https://a.test/b.svg?token=hush)](https://a.test)",
    `[![ci](https://a.test/b.svg?token=${REDACTED})](https://a.test)`,
  ],
  ["x-api-key: hush", `x-api-key: ${REDACTED}`],
  [`hf_${"aB3".repeat(11)}`, REDACTED],
  [`A eyJ${"hb1".repeat(5)}.eyJzdWIi.c2ln9 B`, `A ${REDACTED} B`],
  [
    `A -----BEGIN PRIVATE KEY-----\nProc-Type: 4\n${"Mi1".repeat(30)}\n-----END PRIVATE KEY----- B`,
    `A ${REDACTED} B`,
  ],
  ["378282246310005 or 4111111111111111 12/29", `${REDACTED} or ${REDACTED} 12/29`],
  [`sk-${"a".repeat(20)}`, REDACTED],
  [`Bearer ${"a".repeat(20)}`, `Bearer ${REDACTED}`],
  ["Pay with 4111 1111 1111 1111.", `Pay with ${REDACTED}.`],
  ["See https://ann:pw@a.test/?q=tea&sid=1", `See https://a.test/?q=tea&sid=${REDACTED}`],
])("%s loses its secret, once", (text, redacted) => {
  expect(redactText(text)).toBe(redacted);
  expect(redactText(redacted)).toBe(redacted);
});

test.each([
  "The secret is to preheat the oven. Price per token: $0.002. Pin 13 drives the LED",
  "rolling pin 40cm",
  "The password is incorrect. Password: required. Your PIN is 4 digits. The token is expired.",
  "The password is 12-character minimum, the secret is SHA-256 hashed, and the API key is base64-encoded.",
  'Search for secret "garden" and token 2049, then "The Secret: Dare to Dream"',
  "La contraseña es incorrecta. Das Passwort ist abgelaufen. 密码：必填",
  "Bearer authentication, sk-learn-compatible-estimators and pk_customer_orders_id",
  "It starts with -----BEGIN PRIVATE KEY----- and has several lines",
  "const token = lexer.next(); login(password=password); secret = args[0]; pin=13; TOKEN=$CI_TOKEN",
  '{"pin":13,"token_count":1200,"max_tokens":4096,"price_per_token":"0.002","secret":false}',
  "Token: 0x6B175474E89094C44Da98b954EedeAC495271d0F, PIN: 560001",
  "Order 403-1234567-1234561 at 20261231222216, ISBN 4006381333931, post 4503599627370496003",
  "commit 507ccd5e1b9a4c3d8f2e6a7b0c1d2e3f4a5b6c7d, id 123e4567-e89b-12d3-a456-426614174000",
  "git clone ssh://git@code.test:22/a.git, see https://a.test/pin/13?page=2.",
  '{"site":"https://a.test","to":"ann@a.test"}',
  "{'site':'http://localhost:3000','to':'ann@a.test'}",
  "https://a.test:8443?to=ann@a.test",
  "[https://a.test](mailto:ann@a.test)",
  "Reset the password for me",
  "Buy a day pass: 12 euros",
  "The cookie is stale, and the signature is missing",
  "The zip code is 90210",
  "Spin: 3 times",
  "Order 4111 1111 1111 1112",
  "https://a.test/?zip_code=90210&sort_key=price",
])("%s stays as it is", (text) => expect(redactText(text)).toBe(text));

test("no word, price or measure goes because of the keyword before it", () => {
  const keyword = fc.constantFrom(
    "password",
    "Secret",
    "token",
    "PIN",
    "pin",
    "API key",
    "otp",
    "contraseña",
  );
  const separator = fc.constantFrom(" ", ": ", " is ", " = ", "=");
  const value = fc.stringMatching(/^([A-Z]?[a-z]{1,14}|\$\d{1,3}\.\d{2,3}|\d{1,3}(cm|mm|kg|%)?)$/);
  const phrase = fc.tuple(keyword, separator, value).filter(([name, mark]) => name + mark !== "PIN=");
  const property = fc.property(fc.array(phrase, { minLength: 1 }), (phrases) => {
    const text = phrases.map((parts) => parts.join("")).join(". ");
    expect(redactText(text)).toBe(text);
  });
  fc.assert(property, { seed: 13, numRuns: 500 });
});

test("ids and hashes stay", () => {
  const hash = fc.stringMatching(/^([\da-f]{32}|[\da-f]{40}|[\da-f]{64}|1\d{12}|\d{18})$/);
  fc.assert(
    fc.property(fc.oneof(fc.uuid(), hash), (id) => redactText(`See ${id}.`) === `See ${id}.`),
    { seed: 13, numRuns: 1000 },
  );
});

test("what may reach the hub is still flagged by its keyword alone", () => {
  for (const text of ["Your password is tiger", "PIN 13", "token: abc"])
    expect(looksPersonal(text), text).toBe(true);
  expect(looksPersonal("Reset your password")).toBe(false);
});

test("whatever is under a secret key goes, at any depth", () => {
  const json = { code: "1 + 1", items: [{ apiKey: "hush", auth: { user: "ann" }, count: 2 }] };
  expect(redactByKey(json)).toEqual({
    redacted: { code: "1 + 1", items: [{ apiKey: REDACTED, auth: REDACTED, count: 2 }] },
    secrets: ["hush"],
  });
  const deep = JSON.parse(`${"[".repeat(30)}"hush"${"]".repeat(30)}`);
  expect(JSON.stringify(redactByKey(deep))).not.toContain("hush");
});

test("a known secret goes whole, also where an address encodes it", () => {
  const json = { texts: ["a b/c", "?q=a%20b%2Fc", "?q=a+b%2Fc", "a b/c/d", "a b"] };
  expect(redactSecrets(json, ["a b/c", "a b/c/d", "dact"]).texts).toEqual([
    REDACTED,
    `?q=${REDACTED}`,
    `?q=${REDACTED}`,
    REDACTED,
    "a b",
  ]);
});

test("no value in a request's body hides another", () => {
  const pieces = fc.constantFrom("pin", "password", ":", "=", " ", '"', "'", "“", "\\", "[", "{", ",", "1");
  const text = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(""));
  const property = fc.property(fc.oneof(text, fc.jsonValue()), text, text, (pin, note, last) => {
    const json = redactBody(JSON.stringify({ pin, note, amount: 5000, otp: "hush", last }));
    expect(json).toContain(`,"amount":5000,"otp":${REDACTED},"last":`);
    const form = redactBody(`${new URLSearchParams({ pin: note, amount: "5000", otp: "hush", last })}`);
    expect(form).toContain(`&amount=5000&otp=${REDACTED}&last=`);
  });
  fc.assert(property, { seed: 13, numRuns: 500 });
  expect(redactBody('{"pin":true,"amount":5000}')).toBe('{"pin":true,"amount":5000}');
  expect(redactBody(JSON.stringify({ data: JSON.stringify({ pin: "1234", amount: 5000 }) }))).toMatch(
    /pin\\":\\"\[redacted\]\\",\\"amount\\":5000/,
  );
});
