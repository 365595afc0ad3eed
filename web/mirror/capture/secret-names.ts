// The one list of names that mark a value as secret, and the places in which each name counts.

/**
 * Where a name is looked for:
 * - `key`: among the words of an argument's name, a JSON key, a URL parameter's name or a selector
 * - `parameter`: as the whole name of a URL parameter
 * - `prose`: in free text, before a value
 * - `field`: among the words of a form field's name or id, which hides the field in the mirror
 * - `label`: before a known secret that is too short to be hidden wherever it occurs
 */
type Place = "key" | "parameter" | "prose" | "field" | "label";

/** Regular expressions, in lower case. A name is left out of the places where it usually means something else. */
const SECRET_NAMES: [names: string, places: Place[]][] = [
  ["password|pwd|pin|cv[vc]", ["key", "prose", "field", "label"]],
  ["passwd|passphrase|passcode|t?otp", ["key", "prose", "field"]],
  ["secret|token|ssn|(?:api|access|private)[ _-]?key", ["key", "prose"]],
  // In prose these are ordinary words: "the pass is closed", "the cookie is stale".
  ["pass", ["key", "label"]],
  ["jwt|signature|sig|credentials?|auth(?:orization)?|cookie|[cx]srf|card ?number", ["key"]],
  // As keys these are ordinary too: a script's `code`, the `key` to press, a `sessionId` of the history.
  ["code", ["parameter", "label"]],
  ["key|session(?:_?id)?|sid", ["parameter"]],
  ["(?:verification|security|2fa|one-time) code", ["prose"]],
  ["passwort|contraseña|mot de passe|senha|пароль|密码|パスワード|비밀번호", ["prose"]],
  // How payment and sign-in forms name their fields.
  ["cvn|cv[vcn]2|csc", ["field", "label"]],
  ["(?:cc|card|credit ?card) ?(?:num(?:ber)?|no|code|exp\\w*)", ["field"]],
  ["2fa|mfa|(?:security|verification|one time|auth\\w*) ?code", ["field"]],
];

/** Returns the source of a regular expression that matches any name which counts in `place`. */
export function secretNamePattern(place: Place): string {
  return `(?:${SECRET_NAMES.flatMap(([names, places]) => (places.includes(place) ? names : [])).join("|")})`;
}
