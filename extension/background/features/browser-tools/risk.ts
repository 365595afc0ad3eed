// Recognises steps that pay, send, delete or confirm from the words on their control, and has them approved.
import type { Point } from "../../../../web/mirror/geometry";
import type { Intent } from "../../../content/automation/intent";
import type { TabHandle } from "../../dispatch/tab-handle";

/** What each kind of risky control says: whole words in languages with spaces, substrings in the others. */
const RISKS: [verb: string, words: string, substrings: string][] = [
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
  // The last step of a deletion often names no action, as in “Yes, I’m sure”.
  [
    "confirm",
    "are you sure|(i['’]m sure|i am sure|estoy segur[oa]|tenho (a )?certeza|ich bin (mir )?sicher|je suis sûre?|я уверена?)(?=\\P{L}*$)",
    "我确定|はい、大丈夫です|확신합니다",
  ],
];
const PATTERNS = RISKS.map(
  ([verb, words, substrings]) =>
    [verb, new RegExp(`(?<!\\p{L})(${words})(?!\\p{L})|${substrings}`, "iu")] as const,
);
/** Longer text is a headline or a paragraph, not a command. */
const MAX_COMMAND_CHARS = 60;
const SIDE_EFFECT_PATTERN =
  /click|submit|fetch|XMLHttpRequest|sendBeacon|dispatchEvent|WebSocket|eval|Function/i;

/** The question to put to the user before a control with this label is used, if any. */
export function questionForLabel(label: string): string | undefined {
  const [verb] = PATTERNS.find(([, pattern]) => pattern.test(label.slice(0, MAX_COMMAND_CHARS))) ?? [];
  return verb && `Use “${label.slice(0, 100)}”? It may ${verb} something.`;
}

/** The question to put to the user before this script is run, if any. */
export const questionForScript = (code: string): string | undefined =>
  SIDE_EFFECT_PATTERN.test(code) ? `Run a script that may act on the page? ${code}` : undefined;

type ReadIntent = () => Promise<Intent & { frameId: number }>;

/** Asks the user, if the call needs risky steps approved and `readIntent` finds one. True if it asked. */
async function approveIfRisky(page: TabHandle, readIntent: ReadIntent): Promise<boolean> {
  const { approveRiskyStep } = page.hooks;
  if (!approveRiskyStep) return false;
  const intent = await readIntent();
  const question = questionForLabel(intent.label);
  if (!question) return false;
  const keyOf = async ({ label, frameId, handle }: typeof intent) =>
    `${label}\n${await page.ask(frameId, "identifyElement", handle)}`;
  await approveRiskyStep(question, {
    key: await keyOf(intent),
    currentKey: () => readIntent().then(keyOf),
    location: intent,
  });
  return true;
}

/** Has a risky click approved. `point` is read again before the click, since the element may have moved. */
export function approveClick(page: TabHandle, point: () => Point): Promise<boolean> {
  return approveIfRisky(page, async () => {
    await page.frames();
    let frameId = 0;
    let found = await page.ask(frameId, "intentAt", point());
    while ("point" in found) {
      frameId = found.frameId;
      found = await page.ask(frameId, "intentAt", found.point);
    }
    return { ...found, frameId };
  });
}

/** Has Enter or Space approved if the control that it would use is risky. */
export function approveKey(
  page: TabHandle,
  key: "Enter" | " ",
  focusedFrame: () => Promise<number>,
): Promise<boolean> {
  return approveIfRisky(page, async () => {
    const frameId = await focusedFrame();
    return { ...(await page.ask(frameId, "intentOfKey", key)), frameId };
  });
}
