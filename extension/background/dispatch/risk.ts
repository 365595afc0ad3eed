// Recognises steps that pay, send or delete, from the words on the control that would be used.

/** Whole words, in English, Spanish, German, French and Portuguese, and then parts of text in scripts without spaces. */
const RISKS: [verb: string, words: string, parts: string][] = [
  [
    "pay",
    "pay|buy|purchase|donate|transfer|subscribe|(place|confirm|complete|submit) (\\p{L}+ )?(order|payment|booking)|(order|book) now|pagar|comprar|kaufen|bezahlen|zahlungspflichtig|payer|acheter|commander|оплатить|купить",
    "支付|付款|购买|購入|支払|결제|구매",
  ],
  [
    "send",
    "send|post|publish|tweet|enviar|publicar|(ab)?senden|envoyer|publier|отправить",
    "发送|发布|送信|投稿|보내기|전송",
  ],
  [
    "delete",
    "delete|remove|erase|destroy|discard|trash|deactivate|(cancel|close) (\\p{L}+ )?(order|account|subscription|booking)|eliminar|borrar|excluir|löschen|entfernen|supprimer|удалить",
    "删除|削除|삭제",
  ],
];
const PATTERNS = RISKS.map(
  ([verb, words, parts]) => [verb, new RegExp(`(?<!\\p{L})(${words})(?!\\p{L})|${parts}`, "iu")] as const,
);
/** Longer text is a headline or a paragraph, not a command. */
const MAX_COMMAND_CHARS = 60;
const ACTING_CODE = /click|submit|fetch|XMLHttpRequest|sendBeacon|dispatchEvent|WebSocket|eval|Function/i;

/** The question to put to the user before a control with this label is used, if any. */
export function questionFor(label: string): string | undefined {
  const [verb] = PATTERNS.find(([, pattern]) => pattern.test(label.slice(0, MAX_COMMAND_CHARS))) ?? [];
  return verb && `Use “${label.slice(0, 100)}”? It may ${verb} something.`;
}

export const questionForScript = (code: string): string | undefined =>
  ACTING_CODE.test(code) ? `Run a script that may act on the page? ${code.slice(0, 300)}` : undefined;
