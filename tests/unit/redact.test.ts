// What is redacted as a secret in each place, and what ordinary text is left alone.
import fc from "fast-check";
import { expect, test } from "vitest";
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
  prose: (name) => !redactText(`The ${name} is hush.`).includes("hush"),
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
  ['passcode "two words"', `passcode ${REDACTED}`],
  ["use pin 4821 today", `use pin ${REDACTED} today`],
  ['{"token":"abc"}', `{"token":${REDACTED}}`],
  ['{"pin":true,"amount":5000}', `{"pin":${REDACTED},"amount":5000}`],
  ['{"a":{"pin":1234},"amount":5000}', `{"a":{"pin":${REDACTED}},"amount":5000}`],
  ['{"amount":5000,"pin":null}', `{"amount":5000,"pin":${REDACTED}}`],
  ['{"pin":"","amount":5000}', `{"pin":${REDACTED},"amount":5000}`],
  ['{"pin":[1,2],"amount":5000}', `{"pin":${REDACTED},"amount":5000}`],
  ['{"password":"a\\"b c","amount":5000}', `{"password":${REDACTED},"amount":5000}`],
  ['{"note":"pin: 1234","amount":5000}', `{"note":"pin: ${REDACTED}","amount":5000}`],
  ["pay(pin:1234,amount:5000)", `pay(pin:${REDACTED},amount:5000)`],
  ["pin=1234;amount=5000", `pin=${REDACTED};amount=5000`],
  ["password: a,b;c}d", `password: ${REDACTED}`],
  [`sk-${"a".repeat(20)}`, REDACTED],
  [`Bearer ${"a".repeat(20)}`, `Bearer ${REDACTED}`],
  ["Pay with 4111 1111 1111 1111.", `Pay with ${REDACTED}.`],
  ["See https://ann:pw@a.test/?q=tea&sid=1", `See https://a.test/?q=tea&sid=${REDACTED}`],
])("%s loses its secret, once", (text, redacted) => {
  expect(redactText(text)).toBe(redacted);
  expect(redactText(redacted)).toBe(redacted);
});

test.each([
  "Reset the password for me",
  "Buy a day pass: 12 euros",
  "The cookie is stale, and the signature is missing",
  "The zip code is 90210",
  "Spin: 3 times",
  "Order 4111 1111 1111 1112",
  "https://a.test/?zip_code=90210&sort_key=price",
])("%s stays as it is", (text) => expect(redactText(text)).toBe(text));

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
  expect(redactBody('{"pin":true,"amount":5000}')).toBe(`{"pin":${REDACTED},"amount":5000}`);
  expect(redactBody(JSON.stringify({ data: JSON.stringify({ pin: "1234", amount: 5000 }) }))).toMatch(
    /pin\\":\[redacted\],\\"amount\\":5000/,
  );
});
