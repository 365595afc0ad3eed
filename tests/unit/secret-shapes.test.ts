// Which labels, card numbers and addresses count as secret, and which ordinary ones do not.
import fc from "fast-check";
import { expect, test } from "vitest";
import { cardNumbersIn, hideCardNumbers } from "../../web/mirror/capture/secret-cards";
import { isSecretFieldName } from "../../web/mirror/capture/secret-names";
import {
  hideTitleTokens,
  hideTokensInAttribute,
  hideTokensInText,
  hideUrlTokens,
  isSafeToLoad,
  REDACTED,
} from "../../web/mirror/capture/secret-urls";

const list = (text) => text.trim().split(/\s*[|\n]\s*/);

test("labels that ask for a secret", () => {
  const labels = `Card number * | Card no. | Credit or debit card | Security code (CVC) | CVV2 | CVN | CSC | Your PIN
    Email password | Enter the 6-digit code | Enter the code we sent to your phone | One-time code | Recovery code
    Digit 1 of 6 | API key | Personal access token | Client secret | Seed phrase | user[cardNumber] | Kreditkartennummer
    Prüfnummer | Bestätigungscode | Numéro de carte | Cryptogramme visuel | Code de sécurité | Número de la tarjeta
    Contraseña | Código de verificação | Codice di sicurezza | Wachtwoord | Hasło | Номер карты | Пароль | 请输入验证码
    银行卡号 | セキュリティコード | 비밀번호 확인 | كلمة المرور | Şifre | txtpassword | pass | MM / YY
    Code reçu par SMS | Код из SMS | Código de 6 dígitos | 6-stelliger Code | Code d’accès | mTAN | 3 digits on the back`;
  expect(list(labels).filter((label) => !isSecretFieldName(label))).toEqual([]);
});

test("labels that do not", () => {
  const labels = `Postal code | 5-digit ZIP code | Pin to top | pinToTop | Promo code | Name on card | Cardholder | Country code
    Search passwords | Password hint | API key name | Max tokens | Secret Santa | Shipping | Passport number | Opinion
    Email to reset your password | Postal / PIN code | Code postal | Gift card message | Forgot password?
    Describe the problem (do not include your password) | Phone number | Source code | Piñata
    resetPasswordEmail | Boarding pass | MM/YYYY | Passwordless sign-in | Parola chiave | Token type
    Código postal de 5 dígitos | Order number`;
  expect(list(labels).filter(isSecretFieldName)).toEqual([]);
});

test("no start of a card number with over six digits shows while it is typed", () => {
  for (const card of list(
    "5555555555554444 | 4242 4242 4242 4242 | 3782-822463-10005 | 6205500000000000004 | 4242 - 4242 - 4242 - 4242",
  )) {
    for (let end = 1; end <= card.length; end++) {
      const typed = card.slice(0, end);
      const isLong = typed.replace(/\D/g, "").length > 6;
      expect(cardNumbersIn(typed, true).length, typed).toBe(isLong ? 1 : 0);
      for (const pad of "_X") {
        const masked = typed + card.slice(end).replace(/\d/g, pad);
        expect(cardNumbersIn(masked, true).length, masked).toBe(isLong ? 1 : 0);
      }
      expect(cardNumbersIn(`My card is ${typed}`, true).length, typed).toBe(isLong ? 1 : 0);
    }
  }
});

test.each([
  ["415-555-0123", false, false],
  ["+4915112345678", false, false],
  ["02079460958", false, false],
  ["9400111899223197428490", false, false],
  ["42424242424242421234", false, false],
  ["4155550123", true, false],
  ["4000123456789012", true, false],
  ["4242 4242 42", true, true],
  ["555555555555444", true, true],
  ["Use 4242 4242 4242 4242 12/28 please", true, true],
])("%s is hidden while typed: %s, and once left: %s", (text, whileTyped, onceLeft) => {
  expect([true, false].map((isTyped) => cardNumbersIn(text, isTyped).length > 0)).toEqual([
    whileTyped,
    onceLeft,
  ]);
});

test("a page's text loses only whole, valid card numbers", () => {
  expect(hideCardNumbers("Pay with 4242 4242 4242 4242.")).toBe("Pay with ••••••••.");
  for (const text of list("4242 4242 4242 4241 | 0.4242424242424242 | 9400 4242 4242 4242 4242 00"))
    expect(hideCardNumbers(text)).toBe(text);
});

const SECRET = "c5rfZq81Lm40";
const LONG = "Zq81Lm40c5rfT7xw2Kp9Vb3nH6sd";

test.each(
  list(`https://a.test/?access_token=$ | /logout?csrf_token=$ | https://a.test/cb#id_token=$&state=1 | ?code=$
    https://a.test/a;jsessionid=$?q=1 | https://a.test/?PHPSESSID=$ | https://a.test/reset-password/$ | /#/verify/$
    https://a.test/reset/MQ/$/ | https://a.test/invite/$?from=ann | https://a.test/verify?t=$ | /magic-link#$
    https://b.test/f.pdf?X-Amz-Expires=60&X-Amz-Signature=$ | https://a.test/?user%5Btoken%5D=$ | /?mode=x&oobCode=$
    https://a.test/login?next=/cb?token=$ | https://a.test/?next=https%3A%2F%2Fb.test%2F%3Ftoken%3D$
    https://a.test/?u=https%253A%252F%252Fb.test%252Freset%252F$ | https://hooks.a.test/services/T1/B2/$
    /?invite=$ | /l/?tkn=$`),
)("%s loses its token, and nothing else", (template) => {
  const url = template.replace("$", SECRET);
  const expected = template.replace("$", REDACTED);
  expect(decodeURIComponent(hideUrlTokens(url))).toBe(decodeURIComponent(expected));
  expect(hideTokensInText(`See (${url}).`)).not.toContain(SECRET);
});

test("logins, JWTs and long random values go wherever they are", () => {
  expect(hideUrlTokens(`https://ann:${SECRET}@a.test/`)).toBe(`https://${REDACTED}@a.test/`);
  expect(hideUrlTokens("/x/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln/y")).toBe(`/x/${REDACTED}/y`);
  expect(hideUrlTokens(`/x?ticket=${LONG}#${LONG}`)).toBe(`/x?ticket=${REDACTED}#${REDACTED}`);
  expect(hideTitleTokens(`Hello ${SECRET}`, `https://a.test/?token=${SECRET}`)).toBe(`Hello ${REDACTED}`);
  for (const [name, value] of [
    ["data-csrf-token", SECRET],
    ["hx-get", `/x?token=${SECRET}`],
    ["data-props", `{"next":"\\/x?a=1\\u0026sig=${SECRET}","apiKey":"${SECRET}"}`],
  ])
    expect(hideTokensInAttribute(name, value)).not.toContain(SECRET);
});

test.each(
  list(`https://a.test/search?q=reset+password&page=2&sort=price | https://a.test/?code=US&key=price&pin=true
    https://a.test/watch?v=dQw4w9WgXcQ | https://a.test/o/auth/commit/9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c3d2e1f0a
    https://a.test/orders/123e4567-e89b-12d3-a456-426614174000 | https://a.test/document/d/${LONG}/edit#gid=0
    https://a.test/blog/how-to-reset-your-password-in-2024/comments | https://a.test/auth/oauth2/callback
    https://a.test/login?next=%2Faccount%2Forders | https://a.test/docs/token/getAccessTokenSilently#return-value
    https://a.test/@ann/posts | ssh://git@a.test/x | //@ts-ignore | /x?token={token} | mailto:ann@a.test?subject=Hi | #icon-key | https://a.test/sk-hynix-reports-record-profit
    https://a.test/?userId=${LONG} | https://a.test/login?lang=en-US&from=newsletter2024
    https://a.test/order-confirmation/A1B2C3D4E5 | /checkout/confirmation/12345678?n=A1B2C3D4E5 | /confirm?order=A1B2C3D4E5
    /diff?base=9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c3d2e1f0a | tel:+14155550123 | /search?q=4000123456+api+key
    /auth/users/123e4567-e89b-12d3-a456-426614174000 | /src/auth/AuthProvider2FA.tsx | /pin/123456789012345678/ | ?key=PROJ-123`),
)("%s stays readable", (url) => expect(hideUrlTokens(url)).toBe(url));

test("a key of a known shape goes from any text, and a name like one stays", () => {
  const pem = `-----BEGIN PRIVATE KEY-----\n${LONG}${LONG}\n-----END PRIVATE KEY-----`;
  for (const text of [`sk_live_${LONG}`, `KEY=ghp_${LONG}`, `Authorization: Bearer ${LONG}`, pem])
    expect(hideTokensInText(text)).not.toContain(LONG);
  for (const text of list(
    "pk_customer_order_lines | Bearer YOUR_ACCESS_TOKEN | -----BEGIN PRIVATE KEY----- starts it",
  ))
    expect(hideTokensInText(text)).toBe(text);
});

test("a viewer may load a signed file, but not with the owner's login", () => {
  expect(isSafeToLoad(`https://a.test/v.mp4?X-Amz-Credential=a&X-Amz-Signature=${LONG}`)).toBe(true);
  for (const url of [`https://a.test/v.mp4?access_token=${SECRET}&sig=1`, "https://ann:pw@a.test/v.mp4"])
    expect(isSafeToLoad(url)).toBe(false);
});

test("a token is hidden in any address, however deep, and hiding twice changes nothing", () => {
  fc.assert(
    fc.property(fc.webUrl({ withQueryParameters: true }), fc.nat(7), (base, depth) => {
      let url = `${base}${base.includes("?") ? "&" : "?"}token=${SECRET}`;
      for (let i = 0; i < depth; i++) url = `https://a.test/?next=${encodeURIComponent(url)}`;
      const hidden = hideUrlTokens(url);
      expect(hidden).not.toContain(SECRET);
      expect(hideUrlTokens(hidden)).toBe(hidden);
    }),
    { seed: 1, numRuns: 300 },
  );
});
