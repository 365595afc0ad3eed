// Detects which of a page's fields hold which part of a login or a card.
import { matches } from "../../../../web/mirror/dom";
import type { CardPart, FormPart } from "../../../shared/vault-form";
import { isDisabled, nameOf } from "../elements/describe-element";
import { preferring, queryDeep } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";
import { visibilityOf } from "./visibility";

export type Field = HTMLInputElement | HTMLSelectElement;
/** The fields found for each part. There are several only if a card number is split over short boxes. */
export type Fields = Map<FormPart, Field[]>;

const MAX_FIELDS = 300;
const MAX_BOX_DIGITS = 6;
const FILLABLE_TYPES = /^(text|email|tel|number|password|month|select-one)$/;

const USERNAME_WORDS =
  /\b(user|login|logon|e ?mail|account|identifi|usuario|correo|benutzer|courriel|phone|mobile)/;
const NOT_LOGIN =
  /\b(search|captcha|t?otp|2fa|one time|verification|coupon|promo|newsletter|subscri|cv[vc]|cc )/;
const SIGN_UP = /sign ?up|regist|create|\bjoin/;
const NOT_CARD =
  /\b(gift|loyalty|reward|member|coupon|promo|voucher|birth|dob|bday|phone|passport|postal|zip|otp|one time)/;
const ABOUT_CARD = /\b(card|cc|exp|valid|mm ?(yy|aa|jj))/;

/** Each card part, with its autocomplete token and the words that pages use for it. The first match wins. */
const CARD_PARTS: [CardPart, string, RegExp][] = [
  [
    "cvv",
    "cc-csc",
    /\b(cv[vcn]|csc|cid\b|ccv|security code|card (code|verification)|prüf|cryptogramme|código de seguridad)/,
  ],
  ["givenName", "cc-given-name", /\b(card|cc).*\b(first|given) ?name/],
  ["familyName", "cc-family-name", /\b(card|cc).*\b(last|family|sur) ?name/],
  ["holder", "cc-name", /holder|name on (the |your )?card|\b(cc|card) ?(name|owner)|karteninhaber|titula/],
  ["brand", "cc-type", /\b(card|cc) ?(type|brand)/],
  ["expiry", "cc-exp", /\bmm ?(yy|aa|jj)|month (and )?year/],
  ["month", "cc-exp-month", /month|\b(mm|mo|monat|mes|mois)\b/],
  ["year", "cc-exp-year", /year|\b(yy(yy)?|yr|jahr|año|année)\b/],
  [
    "expiry",
    "cc-exp",
    /\b(cc)?exp(ir|\b| ?date)|valid (thru|through|until)|ablauf|gültig|caducidad|vencimiento/,
  ],
  [
    "number",
    "cc-number",
    /\b(card|cc) ?(num|no\b|nr\b)|\b(credit|debit) ?card|\bpan\b|kartennummer|n[uú]m[eé]ro de (la )?(tarjeta|carte)/,
  ],
];

/** Joins texts into lower-case words, splitting camel case and punctuation. */
const toWords = (texts: (string | null | undefined)[]): string =>
  texts
    .map((text) => (text ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^\p{L}\d]+/gu, " "))
    .join(" | ")
    .toLowerCase();
const wordsOf = (field: Field): string =>
  toWords([...["name", "id", "placeholder"].map((name) => field.getAttribute(name)), nameOf(field)]);
const hasToken = (field: Field, token: string): boolean => matches(field, `[autocomplete~="${token}" i]`);

function formWords({ form }: Field): string {
  if (!form) return "";
  const button = form.querySelector("button:not([type=button]),input[type=submit]");
  return toWords([form.getAttribute("id"), form.getAttribute("action"), button && nameOf(button)]);
}

function isFillable(field: Field): boolean {
  if (!FILLABLE_TYPES.test(field.type) || isDisabled(field) || matches(field, "[aria-hidden=true]"))
    return false;
  if (privacyModeOf(field) === "block" || !visibilityOf(field)) return false;
  // Some pages keep an empty field read-only until it has the focus.
  return !(matches(field, "[readonly]") && field.value);
}

const usableFields = (): Field[] =>
  queryDeep<Field>(document, "input,select").filter(isFillable).slice(0, MAX_FIELDS);

/** Returns the first of the fields that pass the most tests. Earlier tests count for more. */
const bestMatch = (fields: Field[], ...tests: ((field: Field) => boolean)[]): Field | undefined =>
  tests.reduce(preferring<Field>, fields)[0];

const isOnTop = (field: Field): boolean => visibilityOf(field) === "on-top";
const isSignUp = (field: Field): boolean => SIGN_UP.test(formWords(field));

/** Whether one of a page's password fields is for logging in, and not for setting a password. */
export function asksForLogin(passwords: Field[]): boolean {
  // Apps put a field off the page to keep a browser from filling the others.
  return [...Map.groupBy(passwords.filter(visibilityOf), ({ form }) => form)].some(([form, fields]) => {
    // Fields outside any form may be a login beside a sign-up.
    if (fields.length > 1) return !form && fields.some((field) => hasToken(field, "current-password"));
    return !fields.some((field) => hasToken(field, "new-password") && isSignUp(field));
  });
}

export function loginFields(): Fields {
  const fields = usableFields().filter(
    (field) => matches(field, "input") && !NOT_LOGIN.test(toWords([wordsOf(field), field.autocomplete])),
  );
  const isCurrent = (field: Field) => hasToken(field, "current-password");
  const passwords = fields.filter((field) => field.type === "password" || isCurrent(field));
  const isOnlyPassword = (field: Field) => !passwords.some((one) => one !== field && one.form === field.form);
  const isNew = (field: Field) => hasToken(field, "new-password");
  // Login pages also say `new-password`, to keep a browser from filling them.
  const password = bestMatch(
    passwords.filter((field) => !isNew(field) || (isOnlyPassword(field) && !isSignUp(field))),
    isCurrent,
    (field) => !isSignUp(field),
    isOnlyPassword,
    (field) => !isNew(field),
    isOnTop,
  );
  const hasAutocomplete = (field: Field) => hasToken(field, "username");
  const isNamed = (field: Field) =>
    hasAutocomplete(field) || field.type === "email" || USERNAME_WORDS.test(wordsOf(field));
  const texts = fields.filter((field) => !passwords.includes(field));
  let username: Field | undefined;
  if (password) {
    const offset = (field: Field) => fields.indexOf(field) - fields.indexOf(password);
    const isBefore = (field: Field) => offset(field) < 0;
    const nearest = texts
      .filter((field) => field.form === password.form && (isNamed(field) || isBefore(field)))
      .sort((a, b) => Math.abs(offset(a)) - Math.abs(offset(b)));
    username = bestMatch(nearest, hasAutocomplete, isNamed, isBefore);
  } else {
    const isInLoginForm = (field: Field) =>
      !NOT_LOGIN.test(formWords(field)) && !passwords.some(({ form }) => form === field.form);
    const named = texts.filter((field) => isNamed(field) && isInLoginForm(field));
    username = bestMatch(named, hasAutocomplete, (field) => !isSignUp(field), isOnTop);
  }
  const found: Fields = new Map();
  if (username) found.set("username", [username]);
  if (password) found.set("password", [password]);
  return found;
}

function cardPartOf(field: Field): CardPart | undefined {
  const byAutocomplete = CARD_PARTS.find(([, token]) => hasToken(field, token));
  const words = wordsOf(field);
  if (byAutocomplete || NOT_CARD.test(words)) return byAutocomplete?.[0];
  const part = CARD_PARTS.find(([, , pattern]) => pattern.test(words))?.[0];
  if (!(field instanceof HTMLSelectElement)) return part;
  // Two lists often share the one label "Expiry".
  if (part === "expiry")
    return [...field.options].some(({ label }) => /^(20\d\d|[2-9]\d)$/.test(label)) ? "year" : "month";
  return part && /month|year|brand/.test(part) ? part : undefined;
}

export function cardFields(): Fields {
  const fields = usableFields();
  const parts = new Map(fields.map((field) => [field, cardPartOf(field)]));
  const fieldsFor = (part: CardPart) => fields.filter((field) => parts.get(field) === part);
  const hasAutocomplete = (field: Field) => matches(field, '[autocomplete*="cc-" i]');
  const isAboutCard = (field: Field) => hasAutocomplete(field) || ABOUT_CARD.test(wordsOf(field));
  const number = bestMatch(fieldsFor("number"), hasAutocomplete, isOnTop);
  const isInCardForm = (field: Field) => !!number && field.form === number.form;
  const found: Fields = new Map();
  for (const [part] of CARD_PARTS.toReversed()) {
    // "Month" alone means the card's only next to its number.
    const candidates = fieldsFor(part).filter(
      (field) => !/month|year/.test(part) || isInCardForm(field) || isAboutCard(field),
    );
    const field =
      part === "number" ? number : bestMatch(candidates, isInCardForm, hasAutocomplete, isAboutCard);
    if (field) found.set(part, [field]);
  }
  const isBox = (field: Field) =>
    "maxLength" in field && field.maxLength > 0 && field.maxLength <= MAX_BOX_DIGITS;
  if (number && isBox(number)) {
    const rest = fields.slice(fields.indexOf(number));
    const end = rest.findIndex((field) => !isBox(field) || (parts.get(field) ?? "number") !== "number");
    found.set("number", end < 0 ? rest : rest.slice(0, end));
  }
  return found;
}
