// Logins and cards: how they are read as typed, and where they apply. Values in, decisions out.
import * as z from "zod/mini";
import { passesLuhn } from "../../../../web/mirror/capture/secret-text";
import { parseServerUrl } from "../../../shared/sites";

export const MIN_PASSPHRASE_CHARS = 10;
export const IDLE_MINUTES = [1, 5, 15, 60, 240] as const;
const MAX_FIELD_CHARS = 1000;
const MAX_YEARS_AHEAD = 30;

const BRANDS: [name: string, start: RegExp][] = [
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
const tidied = (name: string, tidy: (typed: string) => string) =>
  text(name).check(
    z.overwrite((typed) =>
      tidy(
        typed
          .normalize("NFKC")
          .replace(/\p{Cf}/gu, "")
          .trim(),
      ),
    ),
  );
const must = (test: (value: string) => boolean, error: string) =>
  z.refine<string>(test, { error, abort: true });

/** `MM/YYYY`, from a month and a year in either order. Anything else is left as it is. */
function tidyExpiry(typed: string): string {
  const [, month, year] =
    /^(\d\d?)[\s/.-]+(?:20)?(\d\d)$/.exec(typed.replace(/^(20\d\d)[\s/.-]+(\d\d?)$/, "$2/$1")) ??
    /^(\d\d)(?:20)?(\d\d)$/.exec(typed) ??
    [];
  return month ? `${month.padStart(2, "0")}/20${year}` : typed;
}

export function expiryOf(expiry: string): { month: string; year: string } {
  return { month: expiry.slice(0, 2), year: expiry.slice(3) };
}

/** A card is good until its month ends. */
export function isExpired(expiry: string, now: number): boolean {
  const { month, year } = expiryOf(expiry);
  return new Date(Number(year), Number(month)).getTime() <= now;
}

export const Passphrase = text("The passphrase").check(
  must(
    (typed) => [...typed.normalize("NFKC").trim()].length >= MIN_PASSPHRASE_CHARS,
    `Use at least ${MIN_PASSPHRASE_CHARS} characters. A few unrelated words work well.`,
  ),
);

export const Login = z.object({
  kind: z.literal("login"),
  /** An origin. */
  site: tidied("The site", (typed) => parseServerUrl(typed) ?? "").check(
    must(Boolean, "Enter the site's name or web address, such as example.com."),
  ),
  allowSubdomains: z._default(z.boolean(), false),
  username: z._default(text("The user name").check(z.trim()), ""),
  password: text("The password").check(
    must((typed) => typed.trim() !== "", "Enter the password."),
    must((typed) => !/[\r\n]/.test(typed), "A password cannot hold a line break."),
  ),
});
export type Login = z.infer<typeof Login>;

export const Card = z.object({
  kind: z.literal("card"),
  number: tidied("The card number", (typed) => typed.replace(/[\s.\p{Pd}]/gu, "")).check(
    must((digits) => /^\d{12,19}$/.test(digits), "A card number has 12 to 19 digits."),
    must(passesLuhn, "That card number fails its checksum. Look for a mistyped digit."),
  ),
  holder: z._default(text("The name").check(z.trim()), ""),
  expiry: tidied("The expiry", tidyExpiry).check(
    must(
      (expiry) => /^(0[1-9]|1[0-2])\/20\d\d$/.test(expiry),
      "Enter the expiry's month and year, as MM/YY.",
    ),
    must((expiry) => !isExpired(expiry, Date.now()), "That card has expired."),
    must(
      (expiry) => Number(expiryOf(expiry).year) <= new Date().getFullYear() + MAX_YEARS_AHEAD,
      `That expiry is more than ${MAX_YEARS_AHEAD} years away.`,
    ),
  ),
  /** Empty unless the owner chose to keep it. */
  cvv: z._default(
    tidied("The security code", String).check(
      must((code) => /^(\d{3,4})?$/.test(code), "A security code has 3 or 4 digits."),
    ),
    "",
  ),
});
export type Card = z.infer<typeof Card>;

export const Entry = z.discriminatedUnion("kind", [Login, Card]);
export type Entry = Login | Card;

export const brandOf = (number: string): string =>
  BRANDS.find(([, start]) => start.test(number))?.[0] ?? "Card";

export const titleOf = (entry: Entry): string =>
  entry.kind === "login" ? entry.site : `${brandOf(entry.number)} ending in ${entry.number.slice(-4)}`;

/** Whether a login may be given to a document of `origin`. */
export function appliesTo({ site, allowSubdomains }: Login, origin: string): boolean {
  if (!URL.canParse(origin)) return false;
  const [saved, { protocol, hostname, port }] = [new URL(site), new URL(origin)];
  const isHost = hostname === saved.hostname || (allowSubdomains && hostname.endsWith(`.${saved.hostname}`));
  return isHost && protocol === saved.protocol && port === saved.port;
}

/** The logins that fit best: an origin's own before a parent domain's, a name as typed before another case. */
export function loginsFor(logins: Login[], origin: string, username?: string): Login[] {
  const narrow = (some: Login[], test: (login: Login) => boolean) =>
    some.some(test) ? some.filter(test) : some;
  const fold = (name: string) => name.normalize("NFKC").trim().toLowerCase();
  const fitting = logins.filter(
    (login) => appliesTo(login, origin) && (!username || fold(login.username) === fold(username)),
  );
  const longest = Math.max(...fitting.map(({ site }) => site.length));
  return narrow(
    fitting.filter(({ site }) => site.length === longest),
    (login) => login.username === username,
  );
}
