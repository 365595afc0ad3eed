// What the dashboard reads from links, and what it says about failures and states.
import { expect, test } from "vitest";
import { ApiError } from "../../web/api/client";
import { grantToken, pairingToken, typedPairing } from "../../web/dashboard/link-tokens";
import { pairFailure } from "../../web/dashboard/pair-failure";
import { SourceState } from "../../web/relay/protocol/messages";
import { formatCountdown } from "../../web/ui/countdown";
import { describeStatus } from "../../web/ui/mirror/describe-status";

test.each([
  ["https://fsb.test/dashboard#pair=abc", "abc"],
  ["https://fsb.test/dashboard#x=1&pair=abc%20\r\n", "abc"],
  ["https://fsb.test/dashboard#pair=", undefined],
  ["https://fsb.test/dashboard?pair=abc", undefined],
  ["BCDF-GHJK", undefined],
])("the pairing token of %j is %j", (link, token) => expect(pairingToken(link)).toBe(token));

test.each([
  ["BCDF-GHJK", { code: "BCDF-GHJK", isLink: false }],
  ["https://fsb.test/dashboard#pair=abc&key=secret", { code: "abc", isLink: true, key: "secret" }],
  ["https://fsb.test/embed#grant=a.b.c&key=secret", undefined],
  ["https://fsb.test/dashboard#help=a.b.c&key=secret", undefined],
  ["https://fsb.test/dashboard#pair=abc%26key%3Dsecret", undefined],
  ["https://mail.test/?to=https%3A%2F%2Ffsb.test%2Fdashboard%23pair%3Dabc%26key%3Dsecret", undefined],
  ["abc&key=secret", undefined],
])("no key goes into the code when %j is entered", (text, input) =>
  expect(typedPairing(text)).toEqual(input),
);

test.each([
  ["/embed#grant=a.b-c_d", "a.b-c_d"],
  ["/embed#a.b-c_d", "a.b-c_d"],
  ["/embed#", undefined],
  ["/embed?grant=a.b.c", undefined],
])("the grant of %j is %j", (link, token) => expect(grantToken(link)).toBe(token));

test.each([
  [404, "pair_token_invalid_or_expired", undefined, /not right/, false],
  [410, "pair_token_expired", undefined, /has expired/, false],
  [410, "pair_token_already_used", undefined, /already used/, false],
  [429, "rate_limited", 30, /Too many attempts.*in 30 seconds/, true],
  [429, "rate_limited", 601, /in 11 minutes/, true],
  [500, "pair_exchange_failed", undefined, /the server's words/, true],
])("a %i with code %s has its own message", (status, code, wait, message, retry) => {
  const failure = pairFailure(new ApiError("the server's words", status, code, wait), "code");
  expect(failure).toEqual({ message: expect.stringMatching(message), retry });
});

test("each reason for not being live has its own label, and none says live", () => {
  const fromSource = SourceState.shape.status.options.filter((status) => status !== "live");
  const reasons = [...fromSource, "reconnecting", "syncing", "expired", null] as const;
  const labels = reasons.map((reason) => describeStatus({ state: "stale", reason }).label);
  expect(new Set(labels).size).toBe(reasons.length);
  expect(labels).not.toContain("Live");
});

test("a countdown reads as minutes and seconds", () => {
  expect([0, 9, 65, 1800].map(formatCountdown)).toEqual(["0:00", "0:09", "1:05", "30:00"]);
});
