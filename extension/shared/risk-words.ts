// The words and price formats by which a control or a dialog is taken to pay, send, delete or confirm.

export type Risk = "pay" | "send" | "delete" | "confirm";

/** Matches whole words in languages with spaces, and substrings in the others. */
const wordPattern = (words: string[], substrings = "(?!)", flags = "iu"): RegExp =>
  new RegExp(`(?<!\\p{L})(${words.join("|")})(?!\\p{L})|${substrings}`, flags);
/** Matches text that begins with one of the words, after any symbols. */
const startPattern = (words: string[]): RegExp => new RegExp(`^\\P{L}*(${words.join("|")})(?!\\p{L})`, "iu");

/** Up to two words between a verb and its object, as in "Start my free trial". */
const GAP = " ([\\p{L}\\d-]+ ){0,2}";

/** Words that mean the action wherever they stand in a label. */
const ACTIONS: [Risk, RegExp][] = [
  [
    "delete",
    wordPattern(
      [
        "delete|remove|erase|destroy|discard|trash|deactivate|purge|wipe|revoke|terminate|uninstall|unsubscribe",
        `(cancel|close|end)${GAP}(order|account|subscription|booking|reservation|membership|plan)`,
        "(clear|empty) (all )?(history|data|bin|messages)|factory reset",
        "eliminar?|borrar?|suprimir|quitar|descartar|vaciar|revocar|desactivar|dar(me|se)? de baja",
        `(cancelar|anular|cerrar|encerrar)${GAP}(pedido|cuenta|conta|suscripción|assinatura|reserva)`,
        "excluir|apagar|remover|löschen|entfernen|verwerfen|kündigen|stornieren",
        "supprimer|effacer|résilier|удалить|стереть|отменить (заказ|подписку)",
      ],
      "删除|刪除|注销账|削除|解約|退会|삭제|탈퇴|해지",
    ),
  ],
  [
    "pay",
    wordPattern(
      [
        "pay|buy|purchase|donate|transfer|subscribe|withdraw|refund|pre-?order|top up|add funds",
        `(place|confirm|complete|submit|finish|finali[sz]e|make|authori[sz]e)${GAP}(order|payment|booking|reservation|check ?out|bid|donation|pledge|subscription|upgrade)`,
        `(start|begin|activate|renew|resume)${GAP}(subscription|membership|trial|plan)`,
        "(order|book|reserve|bid|upgrade|rent|renew) (it )?(now|today)",
        "pagar|comprar|donar|transferir|suscrib(ir(se|me)?|ete)|suscríbete|pujar|contratar|reembolsar",
        `(realizar|hacer|confirmar|finalizar|completar|tramitar|fazer|concluir)${GAP}(pedido|compra|pago|pagamento|reserva|puja|oferta|donación)`,
        `(iniciar|empezar|comenzar|activar|renovar|mejorar)${GAP}(suscripción|prueba|plan)`,
        "doar|assinar|dar (um )?lance",
        "kaufen|bezahlen|(zahlungs|kosten)pflichtig|bestellen|buchen|reservieren|abonnieren|spenden|überweisen|bieten",
        `(bestellung|kauf|buchung) (abschließen|bestätigen|aufgeben)|abo (starten|abschließen)`,
        `payer|acheter|commander|réserver|s['’]abonner|souscrire|enchérir|faire un don`,
        `(valider|confirmer|passer|finaliser)${GAP}(commande|paiement|réservation|achat)`,
        "оплатить|купить|заказать|забронировать|подписаться|пожертвовать|(оформить|подтвердить) (заказ|подписку)|сделать ставку",
      ],
      "支付|付款|购买|購買|下单|提交订单|预订|订阅|出价|購入|支払|注文を確定|注文する|予約する|入札|결제|구매|주문하기|예약하기|구독|입찰",
    ),
  ],
  [
    "send",
    wordPattern(
      [
        "(re)?send|post|publish|tweet|re(post|tweet)",
        `submit${GAP}(review|comment|application|reply|message|request|feedback)`,
        "(re)?enviar|publicar|(ab|ver)?senden|abschicken|veröffentlichen|envoyer|publier|отправить|опубликовать",
      ],
      "发送|发布|送信|投稿|보내기|전송|게시하기",
    ),
  ],
  // The last step of a deletion often names no action, as in “Yes, I’m sure”.
  [
    "confirm",
    wordPattern(
      [
        "are you sure|can(not|['’]t) be (undone|reversed)|irreversible|permanently",
        "estás? segur[oa]|seguro que|no se puede deshacer|tem certeza|sind sie sicher|bist du sicher|êtes-vous sûre?|вы уверены",
        "(i['’]m sure|i am sure|estoy segur[oa]|tenho (a )?certeza|ich bin (mir )?sicher|je suis sûre?|я уверена?)(?=\\P{L}*$)",
      ],
      "我确定|确定要|はい、大丈夫です|よろしいですか|확신합니다|하시겠습니까",
    ),
  ],
];

/** Phrases in which an action's word is a noun, or acts only on what is shown. */
const NOT_ACTIONS = wordPattern(
  [
    "(purchase|transfer) (history|details|orders)|post ?code|(blog|previous|next|view|read|edit|new) post",
    "(remove|quitar|borrar|eliminar) (all |los |el )?(filters?|filtros?|format\\p{L}*|search|búsqueda)",
    "how to (buy|pay)|cómo (comprar|pagar)",
  ],
  undefined,
  "giu",
);

/** Words that are an action only at the start of a label: "Book a table", but not "Address book" or "Book reviews". */
const LEADING_PAY = startPattern([
  "(order|book|reserve|bid|upgrade|rent|renew|hire|pledge|tip|paypal)(?=\\P{L}*$| (a|an|the|this|these|my|your|for|to|with|and|again|online|tickets?|rooms?|tables?|seats?|plan|account)(?!\\p{L}))(?! ?#?\\d)",
  "reservar|pedir|encargar|alquilar|renovar|encomendar|alugar",
]);
const LEADING_SEND = startPattern([
  "reply|comment|invite|responder|comentar|invitar|antworten|répondre|ответить",
]);

/** How a sentence says that going on costs money or loses data. */
const CONSEQUENCES: [Risk, RegExp][] = [
  [
    "pay",
    wordPattern(["charged?|billed|debited|cobrará|cobrarán|cargará|cobrado|belastet|débitée?|списан[оаы]?"]),
  ],
  [
    "delete",
    wordPattern(["deleted|deleting|deletion|removed|erased|(eliminar|borrar)án?|gelöscht|supprimée?s?"]),
  ],
  ["send", wordPattern(["be (sent|published|posted|emailed)|(enviar|publicar)án?"])],
];

/** Labels that only look, move about or fill a basket, whatever price stands beside them. */
const BROWSING = [
  startPattern([
    "search|find|filters?|sort|order (by|history|details|status)|view|show|hide|see|read|more|less|learn|details|quick (view|look)|preview|compare|share|copy|print|download|export|edit|change address|help|contact|close|cancel|dismiss|no|not now|(go )?back|return|previous|prev|next (page|slide|image)|page|reset|clear|refresh|toggle|expand|collapse|menu|zoom|increase|decrease|(log|sign) ?(in|out)|continue shopping|address book",
    "(add|save|move)( \\p{L}+){0,6} (to|for) (\\p{L}+ )?(cart|basket|bag|trolley|wish ?list|list|favou?rites|later|compare)|wish ?list|save draft",
    "(apply|add|update) (\\p{L}+ )?(coupon|voucher|code|filters?|cart|basket|quantity)|redeem|(apply|update)(?=\\P{L}*$)",
    "buscar|filtrar|filtros?|ordenar por|ver|mostrar|ocultar|más|detalles|comparar|compartir|copiar|imprimir|descargar|editar|cerrar|cancelar|volver|atrás|anterior|aplicar|seguir comprando|iniciar sesión",
    "(añadir|agregar|adicionar) (al?|ao|à) (\\p{L}+ )?(carrito|cesta|carrinho|lista|favoritos)|pesquisar|voltar|fechar",
    "suchen?|filtern|sortieren|zurück|abbrechen|schließen|in den (warenkorb|einkaufswagen)",
    "rechercher|filtrer|trier|voir|retour|annuler|fermer|ajouter au panier|найти|поиск|назад|отмена|закрыть|(добавить )?в корзину",
  ]),
  /搜索|加入购物车|取消|返回|検索|カートに|キャンセル|戻る|검색|장바구니|취소/,
];

/** A step towards paying, unless a card is being asked for. */
const NEXT_STEP = startPattern([
  "(proceed|continue|go) to (checkout|shipping|delivery|payment|review)|ir (a la caja|al pago)|zur kasse",
]);

/** Labels that agree to what the text around them says. */
const AGREEMENT = [
  startPattern([
    "ok(ay)?|yes|confirm|continue|proceed|accept|agree|submit|go|run|apply|do it|i understand",
    "sí|si|aceptar|confirmar|continuar|sim|ja|bestätigen|weiter|oui|confirmer|valider|да|подтвердить",
  ]),
  /^(确定|确认|是|はい|確認|확인|예)$/,
];

const CURRENCY =
  "\\p{Sc}|(?<!\\p{L})(?:(?:US|CA|AU|MX|R)\\$|USD|EUR|GBP|JPY|CNY|CAD|AUD|CHF|MXN|BRL|ARS|COP|CLP|INR|KRW|RUB|SEK|NOK|DKK|PLN|Rs\\.?|kr|zł|руб|euros?|dollars?|dólares|pesos|円|元|원)(?!\\p{L})";
const AMOUNT = "\\d{1,9}(?:[.,'’\\u00a0\\u202f]\\d{1,3}){0,4}";
const PRICE = new RegExp(
  `(?:${CURRENCY})\\s?${AMOUNT}|(?<![\\d.,])(?:\\d{1,3} (?=\\d{3}\\b))?${AMOUNT}[^\\S\\n]?(?:${CURRENCY})(?! ?\\d)`,
  "gu",
);

/** Returns the prices in a text, as they are written. */
export const pricesIn = (text: string): string[] => text.match(PRICE) ?? [];

const normalize = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .replace(NOT_ACTIONS, "");
const firstMatch = (patterns: [Risk, RegExp][], text: string): Risk | undefined =>
  patterns.find(([, pattern]) => pattern.test(text))?.[0];

/** The risk that a label names in words that mean nothing else. */
export const riskOfWords = (label: string): Risk | undefined => firstMatch(ACTIONS, normalize(label));

/** The risk that a button's label names, including a first word such as "Order" or "Book". */
export const riskOfButton = (label: string): Risk | undefined =>
  riskOfWords(label) ?? (LEADING_PAY.test(normalize(label)) ? "pay" : undefined);

/** The risk of agreeing to a message, such as a confirm dialog's. All of it is read. */
export function riskOfMessage(message: string): Risk | undefined {
  const named = riskOfButton(message);
  if (named && named !== "confirm") return named;
  return firstMatch(CONSEQUENCES, normalize(message)) ?? (pricesIn(message).length > 0 ? "pay" : named);
}

export const isBrowsingLabel = (label: string): boolean => BROWSING.some((words) => words.test(label));
export const isNextStepLabel = (label: string): boolean => NEXT_STEP.test(label);
export const isAgreementLabel = (label: string): boolean => AGREEMENT.some((words) => words.test(label));
export const isReplyLabel = (label: string): boolean => LEADING_SEND.test(label);
