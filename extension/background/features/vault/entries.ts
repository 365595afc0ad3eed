// The vault's logins and cards: parses them as people type them, and decides where a login applies.
import * as z from "zod/mini";
import { passesLuhn } from "../../../../web/mirror/capture/secret-cards";
import { parseServerUrl } from "../../../shared/sites";

export const MIN_PASSPHRASE_CHARS = 10;
export const IDLE_MINUTES = [1, 5, 15, 60, 240] as const;
const MAX_FIELD_CHARS = 1000;
const MAX_YEARS_AHEAD = 30;

const BRANDS: [name: string, prefix: RegExp][] = [
  ["Visa", /^4/],
  ["Mastercard", /^(5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720)/],
  ["American Express", /^3[47]/],
  ["Diners Club", /^3(0[0-5]|[689])/],
  ["JCB", /^35/],
  ["Discover", /^6(011|4[4-9]|5)/],
  ["UnionPay", /^62/],
];

const text = (name: string) =>
  z.string().check(z.maxLength(MAX_FIELD_CHARS, `${name} is longer than ${MAX_FIELD_CHARS} characters.`));
const withoutInvisibles = (typed: string): string => typed.normalize("NFKC").replace(/\p{Cf}/gu, "");
/** A text field that is cleared of invisible characters, trimmed, and then passed through `normalize`. */
const normalizedText = (name: string, normalize: (typed: string) => string) =>
  text(name).check(z.overwrite((typed) => normalize(withoutInvisibles(typed).trim())));
/** A check that fails with `error`, and then skips the later checks. */
const rule = (test: (value: string) => boolean, error: string) =>
  z.refine<string>(test, { error, abort: true });

/** Turns a month and a year, in either order, into `MM/YYYY`. Anything else is left as it is. */
function normalizeExpiry(typed: string): string {
  const [, month, year] =
    /^(\d\d?)[\s/.-]+(?:20)?(\d\d)$/.exec(typed.replace(/^(20\d\d)[\s/.-]+(\d\d?)$/, "$2/$1")) ??
    /^(\d\d)(?:20)?(\d\d)$/.exec(typed) ??
    [];
  return month ? `${month.padStart(2, "0")}/20${year}` : typed;
}

export function splitExpiry(expiry: string): { month: string; year: string } {
  return { month: expiry.slice(0, 2), year: expiry.slice(3) };
}

/** Whether the month of an `MM/YYYY` expiry has ended. */
export function isExpired(expiry: string, now: number): boolean {
  const { month, year } = splitExpiry(expiry);
  return new Date(Number(year), Number(month)).getTime() <= now;
}

export const Passphrase = text("The passphrase").check(
  rule(
    (typed) => [...typed.normalize("NFKC").trim()].length >= MIN_PASSPHRASE_CHARS,
    `Use at least ${MIN_PASSPHRASE_CHARS} characters. A few unrelated words work well.`,
  ),
);

export const Login = z.object({
  kind: z.literal("login"),
  /** The origin that it is for. */
  site: normalizedText("The site", (typed) => parseServerUrl(typed) ?? "").check(
    rule(Boolean, "Enter the site's name or web address, such as example.com."),
  ),
  allowSubdomains: z._default(z.boolean(), false),
  username: z._default(text("The user name").check(z.trim()), ""),
  password: text("The password").check(
    rule((typed) => typed.trim() !== "", "Enter the password."),
    rule((typed) => !/[\r\n]/.test(typed), "A password cannot hold a line break."),
  ),
});
export type Login = z.infer<typeof Login>;

export const Card = z.object({
  kind: z.literal("card"),
  number: normalizedText("The card number", (typed) => typed.replace(/[\s.\p{Pd}]/gu, "")).check(
    rule((digits) => /^\d{12,19}$/.test(digits), "A card number has 12 to 19 digits."),
    rule(passesLuhn, "That card number fails its checksum. Look for a mistyped digit."),
  ),
  holder: z._default(text("The name").check(z.trim()), ""),
  expiry: normalizedText("The expiry", normalizeExpiry).check(
    rule(
      (expiry) => /^(0[1-9]|1[0-2])\/20\d\d$/.test(expiry),
      "Enter the expiry's month and year, as MM/YY.",
    ),
    rule((expiry) => !isExpired(expiry, Date.now()), "That card has expired."),
    rule(
      (expiry) => Number(splitExpiry(expiry).year) <= new Date().getFullYear() + MAX_YEARS_AHEAD,
      `That expiry is more than ${MAX_YEARS_AHEAD} years away.`,
    ),
  ),
  /** The security code. It is empty unless the owner chose to keep it. */
  cvv: z._default(
    normalizedText("The security code", String).check(
      rule((code) => /^(\d{3,4})?$/.test(code), "A security code has 3 or 4 digits."),
    ),
    "",
  ),
});
export type Card = z.infer<typeof Card>;

export const VaultEntry = z.discriminatedUnion("kind", [Login, Card]);
export type VaultEntry = Login | Card;

export const brandOf = (number: string): string =>
  BRANDS.find(([, prefix]) => prefix.test(number))?.[0] ?? "Card";

export const titleOf = (entry: VaultEntry): string =>
  entry.kind === "login" ? entry.site : `${brandOf(entry.number)} ending in ${entry.number.slice(-4)}`;

/** Whether a login may be given to a document of `origin`. */
export function appliesTo({ site, allowSubdomains }: Login, origin: string): boolean {
  if (!URL.canParse(origin)) return false;
  const saved = new URL(site);
  const { protocol, hostname, port } = new URL(origin);
  const isHost = hostname === saved.hostname || (allowSubdomains && hostname.endsWith(`.${saved.hostname}`));
  return isHost && protocol === saved.protocol && port === saved.port;
}

/** Returns the logins that fit best: an origin's own before a parent domain's, an exact name before another case. */
export function bestLogins(logins: Login[], origin: string, username?: string): Login[] {
  const comparable = (name: string) => name.normalize("NFKC").trim().toLowerCase();
  const matching = logins.filter(
    (login) => appliesTo(login, origin) && (!username || comparable(login.username) === comparable(username)),
  );
  const longest = Math.max(...matching.map(({ site }) => site.length));
  const closest = matching.filter(({ site }) => site.length === longest);
  const exact = closest.filter((login) => login.username === username);
  return exact.length > 0 ? exact : closest;
}
