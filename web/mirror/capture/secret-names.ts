// The one list of names that mark a value as secret, and the places in which each name counts.

/**
 * Where a name is looked for:
 * - `key`: among the words of an argument's name, a JSON key, a URL parameter's name or a selector
 * - `parameter`: as the whole name of a URL parameter
 * - `path`: among the words of a URL's path, before a value that looks like a token
 * - `prose`: in free text, before a value
 * - `field`: among the words of a form field's name, id or label, which hides the field in the mirror
 * - `label`: before a known secret that is too short to be hidden wherever it occurs
 */
type Place = "key" | "parameter" | "path" | "prose" | "field" | "label";

/** The word "code" in the languages that have it. */
export const CODE_WORD = "(?:code|c[oó]digo|codice|kode?|код)";

/** Regular expressions, in lower case. A name is left out of the places where it usually means something else. */
const SECRET_NAMES: [names: string, places: Place[]][] = [
  ["password|pwd|cv[vc]", ["key", "path", "prose", "field", "label"]],
  ["pin", ["key", "prose", "field", "label"]],
  ["passwd|passphrase|passcode|t?otp", ["key", "path", "prose", "field"]],
  ["secret|token|ssn|(?:api|access|private)[ _-]?key", ["key", "path", "prose", "field"]],
  // In prose these are ordinary words: "the pass is closed", "the cookie is stale".
  ["pass", ["key", "label"]],
  ["jwt|signature|sig|credentials?|auth(?:orization)?|cookie|[cx]srf|card ?number", ["key", "path"]],
  // As keys these are ordinary too: a script's `code`, the `key` to press, a `sessionId` of the history.
  ["code", ["parameter", "path", "label"]],
  ["key|session(?:_?id)?|sid", ["parameter", "path"]],
  ["(?:verification|security|2fa|one-time) code", ["prose"]],
  ["passwort|contrase[nñ]a|mot de passe|senha|пароль|密码|パスワード|비밀번호", ["prose", "field"]],

  // How sign-in protocols, frameworks and CDNs name their parameters.
  [
    "\\w*(?:token|secret|nonce|password|sess(?:ion)?_?(?:id|key))|hmac|hdnt[sl]|pw|tok|tkn|bearer",
    ["parameter"],
  ],
  ["saml(?:response|art)|(?:client_)?assertion|(?:code|oauth)_verifier", ["parameter"]],
  [
    "(?:oob|reset|activation|verif\\w+|confirm\\w*|invit\\w+|login|device|user|access|auth|app|rl|resource|subscription|license)[_-]?(?:code|key)",
    ["parameter"],
  ],
  // What the links that sites send by email are for.
  ["reset\\w*|recover\\w*|forgot\\w*|verif\\w+|confirm\\w*|activat\\w+|validate|unlock", ["path"]],
  ["invit\\w+|magic\\w*|(?:log|sign) ?(?:in|out)|sso|unsubscribe|(?:web)?hooks?|tokens|passwords", ["path"]],

  // How payment and sign-in forms name their fields.
  ["\\p{L}*pass ?word|^(?:user )?(?:pass|pw)$|^mm (?:yy|aa|jj)$", ["field"]],
  ["cvn|cv[vcn]2|csc|ccv|cvd", ["field", "label"]],
  [
    "(?:cc|card|(?:credit|debit) ?card) ?(?:num(?:ber)?|no|nr|#|code|exp\\w*|verification|security)",
    ["field"],
  ],
  ["^(?:(?:credit|debit|payment|bank|or) ?)+card$|long (?:card )?number|number on (?:\\w+ )?card", ["field"]],
  [
    "2fa|mfa|two (?:factor|step)|[mti]pin|one time (?:pass\\w*|key)|social security|(?:m|sms|push|photo) ?tan",
    ["field"],
  ],
  [
    "(?:security|verif\\w+|one time|auth\\w*|recovery|backup|access|confirmation|activation|reset|sms|log ?in|sign ?in|secure|\\d digits?|(?:four|six|eight) digit) ?codes?",
    ["field"],
  ],
  ["code (?:\\w+ ){0,3}(?:sent|texted|emailed|received)|code from|(?:digit|character) \\d", ["field"]],
  ["digits on (?:the )?back|(?:security|secret) answer|memorable (?:word|information)|master key", ["field"]],
  // A code that came by text message or has so many digits, in any of the languages below.
  [
    `${CODE_WORD} (?:\\p{L}+ ){0,2}(?:sms|смс)|${CODE_WORD} (?:de|à|a|di) \\d (?:d[ií]gitos|chiffres|cifre)|\\d stellige[nr]? code`,
    ["field"],
  ],
  [
    "(?:recovery|backup|seed|mnemonic) ?(?:phrase|key|words)|mnemonic|(?:licen[sc]e|signing|encryption) ?key",
    ["field"],
  ],
  // German, Dutch and the Nordic languages.
  [
    "\\p{L}*(?:passwort|kennwort|wachtwoord|kartennummer|kaartnummer|kortnummer|prüf(?:nummer|ziffer))",
    ["field"],
  ],
  [
    "(?:sicherheits|bestätigungs|verifizierungs|einmal|wiederherstellungs|beveiligings|verificatie)code",
    ["field"],
  ],
  ["geheimzahl|api schlüssel|lösenord|passord|adgangskode|salasana|säkerhetskod|kortin numero", ["field"]],
  // French, Spanish, Portuguese and Italian.
  [
    "(?:n[uú]m[eé]ro|n[º°]) (?:d\\p{L}* )?(?:la |votre |tu )?(?:cart[ea]|tarjeta|cart[aã]o)|cryptogramme",
    ["field"],
  ],
  [
    "(?:code|c[oó]digo|codice) (?:d[ei] |d'|à )?(?:s[eé]curit[eé]|segur\\p{L}+|sicurezza|v[eé]rifica\\p{L}*|r[eé]cup[eé]r\\p{L}+|secours|confidentiel|usage unique|un solo uso|acc?[eè]ss?o?|confirma\\p{L}+|auth?enti\\p{L}+)",
    ["field"],
  ],
  [
    "(?:cl[eé]|clave|chave|chiave) (?:de |da |d')?(?:api|acceso|secr[eè]t[ea])|^clave$|clave din[aá]mica|palavra passe",
    ["field"],
  ],
  // Polish, Czech, Turkish, Russian, Ukrainian, Indonesian and Vietnamese.
  ["has[łl]o|heslo|(?:numer|číslo) karty|kod (?:weryfikacyjny|bezpieczeństwa|zabezpieczający)", ["field"]],
  [
    "şifre\\p{L}*|parol[aă](?! chiave)|jelszó|κωδικός πρόσβασης|kart numarası|(?:güvenlik|doğrulama) kodu",
    ["field"],
  ],
  [
    "номер карт(?:ы|ки)|п[иі]н код|одноразов\\p{L}+ код|код (?:подтверждения|безопасности|підтвердження)",
    ["field"],
  ],
  ["kata sandi|nomor kartu|kode verifikasi|mật khẩu|số thẻ|mã xác (?:minh|thực|nhận)", ["field"]],
  // Chinese, Japanese, Korean, Arabic, Hebrew, Hindi and Thai.
  ["密碼|卡[号號]|安全[码碼]|验证码|驗證碼|密钥|金鑰", ["field"]],
  [
    "暗証番号|認証番号|カード番号|(?:セキュリティー?|認証|確認|ワンタイム|リカバリー?)コード|api ?キー",
    ["field"],
  ],
  ["카드 ?번호|인증 ?(?:번호|코드)|보안 ?코드|api ?키", ["field"]],
  [
    "كلمة (?:المرور|السر)|رقم البطاقة|رمز (?:التحقق|الأمان)|סיסמה|מספר כרטיס|पासवर्ड|कार्ड नंबर|รหัสผ่าน",
    ["field"],
  ],
];

/** Returns the source of a regular expression that matches any name which counts in `place`. */
export function secretNamePattern(place: Place): string {
  return `(?:${SECRET_NAMES.flatMap(([names, places]) => (places.includes(place) ? names : [])).join("|")})`;
}

/** Splits a name such as `user[apiKey]` or a label such as "Card no.*" into lower-case words. */
export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("’", "'")
    .replace(/[^\p{L}\p{M}\d#°']+/gu, " ")
    .trim()
    .toLowerCase();

/** Matches a name in what `wordsOf` returns. Only Latin letters make a word longer, as some scripts have no spaces. */
export const secretWordsPattern = (place: Place): RegExp =>
  new RegExp(`(?<![a-zà-ÿ])${secretNamePattern(place)}(?![a-zà-ÿ])`, "u");

const SECRET_KEY = new RegExp(`\\b${secretNamePattern("key")}\\b`, "i");

/** Whether a key, selector or label has a word that marks its value as secret, as `apiKey` and `#user-pin` do. */
export const isSecretName = (name: string): boolean =>
  SECRET_KEY.test(name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[\W_]+/g, " "));

const SECRET_KEY_END = new RegExp(
  `(?<![a-z])(?<!\\b(?:per|page|next|continuation|e ?mail|rolling|is|has|show) )(?:${secretNamePattern("key")}|${secretNamePattern("prose")}|pgpassword)(?: ?(?:value|key|code|hash|confirm\\w*|again|\\d))?$`,
);

/** Whether a key of JSON or a variable holds a secret itself, as `apiKey` does and `token_count` does not. */
export const isSecretKey = (name: string): boolean => SECRET_KEY_END.test(wordsOf(name));

const SECRET_FIELD = secretWordsPattern("field");
/** Phrases that have a secret's name in them and ask for something else. */
const NOT_SECRET_FIELD = new RegExp(
  [
    "^(?:search|filter|find)\\b.*",
    "^(?:enter )?(?:your |the )?(?:e ?mail|phone|mobile|user ?name)(?: address| number)? (?:to|for|where)\\b.*",
    "\\b(?:do not|don't|never) (?:include|share|enter|send|post|paste)\\b.*",
    "\\bforgot\\w* (?:your )?\\w+",
    "\\b(?:password|token) (?:e ?mail|user ?name|search|filter)$",
    "\\bpin (?:to|on|this|an?|it|message|note|post|location|colou?r)\\b|\\b(?:map|drop a) pin\\b",
    "\\b(?:rolling|safety|hair|bowling|lapel|gpio|led|input|output) pin\\b|\\bper token\\b",
    ".*\\b(?:postal|zip|area) (?:or )?pin\\b.*|.*\\bpin (?:code )?(?:or )?(?:postal|zip)\\b.*",
    ".*\\b(?:password|pin|key|token|secret|2fa|mfa) (?:type|method|policy|hint|name|label|title|note|description|length|limit|count|question|symbol|address|amount|expir\\w+|santa)$",
    "\\b(?:loyalty|library|membership|rewards?) card \\w+",
  ].join("|"),
  "g",
);

/** Whether a field with this name, id or label asks for a secret. */
export const isSecretFieldName = (name: string): boolean =>
  SECRET_FIELD.test(wordsOf(name).replace(NOT_SECRET_FIELD, "|"));

const ORDINARY_FIELD =
  /\b(?:search|e ?mail|user ?name|(?:tele?)?phone|tel|mobile|fax|order|tracking|invoice|reference|amount|price|quantity|zip|postal|isbn|imei|barcode|telefon\w*|t[eé]l[eé](?:phone|fono))\b|电话|手机|電話|전화|телефон/;

/** Whether a name or label says that its field is for something else than a card, such as a phone number. */
export const isOrdinaryFieldName = (name: string): boolean => ORDINARY_FIELD.test(wordsOf(name));
