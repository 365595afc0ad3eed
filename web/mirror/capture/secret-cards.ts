// Recognises card numbers, whole or while they are being typed. It uses no DOM.
import { SECRET_PLACEHOLDER } from "./secret-text";

/** The first six digits name only the bank, so a number is hidden from its seventh. */
const MIN_HIDDEN_DIGITS = 7;
/** A number that was left unfinished stays hidden from this length. Phone numbers are shorter. */
const MIN_ABANDONED_DIGITS = 12;
const MAX_DIGITS = 19;
/** How the numbers of the card networks begin. */
const NETWORK = /^(?:2[2-7]|3[04-9]|[456]|8[126]|9792|9860)/;
/**
 * A run of digits with short separators, which is no part of a word, a decimal or a phone number with a plus.
 * An input mask may pad it with underscores or Xs.
 */
const NUMBER = /(?<![\w.+-])\d(?:(?:[\s.–-]| [ –-] ?)?\d){6,}(?![^\W_xX])/g;
/** A whole number in the layouts that cards are printed in. */
const PRINTED =
  /(?<![\w.+-]|\d )(?:\d{4}([ \u00a0-]?)\d{4}\1\d{4}\1\d{4}|3\d{3}([ \u00a0-]?)\d{6}\2\d{4,5})(?!\w|[.-]\d| \d{4})/g;

const digitsOf = (text: string): string => text.replace(/\D/g, "");
const usualLength = (digits: string): number =>
  /^3[47]/.test(digits) ? 15 : /^3[0689]/.test(digits) ? 14 : 16;

/** Whether the digits have the checksum that every card number has. */
export function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((sum, char, i) => {
    const digit = Number(char) * (1 + (i % 2));
    return sum + (digit > 9 ? digit - 9 : digit);
  }, 0);
  return sum % 10 === 0;
}

/** Whether a text is one whole, valid card number. */
export function isCardNumber(text: string): boolean {
  if (!/^[\d\s.–-]{14,40}$/.test(text)) return false;
  const digits = digitsOf(text);
  const hasLength = digits.length >= usualLength(digits) && digits.length <= MAX_DIGITS;
  return hasLength && NETWORK.test(digits) && passesLuhn(digits);
}

/** Whether a number is a card's, or enough of the start of one to matter. */
function isCardOrStart(number: string, isBeingTyped: boolean): boolean {
  const digits = digitsOf(number);
  if (digits.length < MIN_HIDDEN_DIGITS || digits.length > MAX_DIGITS || !NETWORK.test(digits)) return false;
  if (isCardNumber(number)) return true;
  // No card begins with a group of under four digits, as phone numbers do.
  if (!/^\d{4}/.test(number)) return false;
  if (isBeingTyped) return true;
  const isGrouped = /^\d{4}\D+\d{4,6}\D/.test(number);
  return digits.length < usualLength(digits) && (isGrouped || digits.length >= MIN_ABANDONED_DIGITS);
}

/** Returns the numbers in a field's text that are a card's or may become one. */
export function cardNumbersIn(text: string, isBeingTyped: boolean): string[] {
  return [...text.matchAll(NUMBER)].flatMap(({ 0: number, index }) => {
    // An expiry date or a security code may follow the number.
    const card = /^(?:\d\D*){13,15}\d(?=\D+\d{1,3}(?!\d))/.exec(number)?.[0];
    if (card && isCardNumber(card)) return card;
    // In a longer text, only the last number is taken to be unfinished.
    const isLast = !/(?![xX])[\p{L}\d]/u.test(text.slice(index + number.length, index + number.length + 40));
    const isLong = digitsOf(number).length >= MIN_ABANDONED_DIGITS;
    if (!isLast && !isBeingTyped) return isCardNumber(number) ? number : [];
    return (isLast || isLong) && isCardOrStart(number, isBeingTyped) ? number : [];
  });
}

/** Hides the whole, valid card numbers in a page's text. */
export const hideCardNumbers = (text: string): string =>
  text.replace(PRINTED, (number) => (isCardNumber(number) ? SECRET_PLACEHOLDER : number));
