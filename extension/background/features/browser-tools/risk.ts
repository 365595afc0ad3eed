// Has a step approved before it pays, sends or deletes, and writes the question: what it is for, and at what price.
import type { Point } from "../../../../web/mirror/geometry";
import type { Intent } from "../../../content/automation/risk/intent";
import { ToolError } from "../../../shared/errors";
import { hideVaultSecrets, redactText } from "../../../shared/redact";
import { withoutRelativeTimes } from "../../../shared/relative-time";
import { pricesIn, type Risk, riskOfMessage } from "../../../shared/risk-words";
import type { ElementHandle, RiskQuestion, TabHandle } from "../../dispatch/tab-handle";
import type { ModifierKeys } from "./key-input";

/** A script that needs approval is shown whole, so a longer one is refused. */
export const MAX_SHOWN_SCRIPT_CHARS = 20_000;
const MAX_DIALOG_PRICES = 4;
const SIDE_EFFECT_PATTERN =
  /click|submit|fetch|XMLHttpRequest|sendBeacon|dispatchEvent|WebSocket|eval|Function|postMessage|\bimport\s*\(|\.(ajax|post|trigger|open|assign)\s*\(|location\.replace|\b(location|href|src|cookie)\s*=(?![=>])|Storage\.(clear|remove)|deleteDatabase|\]\s*\(/i;
/** A clock or a countdown, such as 4:59. */
const CLOCK = /\d+(:\d\d)+/g;
const FACT_NAMES: Record<keyof Intent["subject"], string> = {
  item: "For",
  nearby: "Nearby on the page",
  selected: "Selected",
  price: "Price on the page",
  recipient: "To",
  message: "Message",
  text: "Text entered",
  files: "Files",
};

/** The questions of a call by their keys, so that a countdown on the page does not make a second one. */
const questionsOf = new WeakMap<TabHandle, Map<string, RiskQuestion>>();

function warningOf(risk: Risk | undefined): string {
  if (risk === "confirm") return "";
  return risk ? ` It may ${risk} something.` : " The model calls it risky.";
}

/** The question about a control. */
export function questionForIntent({ risk, label, subject }: Intent): RiskQuestion {
  const facts = Object.entries(FACT_NAMES).flatMap(([fact, name]) => {
    const text = subject[fact as keyof typeof subject];
    return text ? `${name}: ${text}` : [];
  });
  const control = label ? `“${label}”` : "the unnamed control";
  return hideVaultSecrets({ title: `Use ${control}?${warningOf(risk)}`, facts });
}

/** The question about answering a dialog, if one is needed. */
export function questionForDialog(
  message: string,
  accept: boolean,
  isDeclared = false,
): RiskQuestion | undefined {
  const risk = accept ? riskOfMessage(message) : undefined;
  if (!risk && !isDeclared) return undefined;
  const quote = redactText(hideVaultSecrets(message));
  // A long dialog's end is out of view until the question is scrolled.
  const prices = [...new Set(pricesIn(quote))];
  const more = prices.length > MAX_DIALOG_PRICES ? ` and ${prices.length - MAX_DIALOG_PRICES} more` : "";
  return {
    title: `${accept ? "Accept" : "Dismiss"} the page’s dialog?${warningOf(risk)}`,
    facts:
      prices.length > 0
        ? [`Price in the dialog: ${prices.slice(0, MAX_DIALOG_PRICES).join("; ")}${more}`]
        : [],
    quote,
  };
}

/** The question about a script, if one is needed. Throws if the script is too long to be shown. */
export function questionForScript(code: string, isDeclared = false): RiskQuestion | undefined {
  if (!isDeclared && !SIDE_EFFECT_PATTERN.test(code)) return undefined;
  if (code.length > MAX_SHOWN_SCRIPT_CHARS)
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `The user must read a script that may act, so it can have ${MAX_SHOWN_SCRIPT_CHARS} characters. This one has ${code.length}.`,
      { next: "Write a shorter script, or use the page's controls." },
    );
  // Invisible characters could reorder what is shown, and a line break that is not drawn could hide code in a comment.
  const quote = hideVaultSecrets(code)
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
  const lines = quote.split("\n").length;
  const script = lines > 1 ? `a script of ${lines} lines` : "a script";
  return { title: `Run ${script} that may act on the page?`, facts: [], quote };
}

type FoundIntent = [frameId: number, intent: Intent | undefined];

/** Asks the user, if the call needs risky steps approved and `readIntent` finds one. True if it asked. */
async function approveIfRisky(
  page: TabHandle,
  readIntent: (isDeclared: boolean) => Promise<FoundIntent>,
): Promise<boolean> {
  const { approveRiskyStep, isDeclaredRisky = false } = page.hooks;
  if (!approveRiskyStep) return false;
  const [frameId, intent] = await readIntent(isDeclaredRisky);
  if (!intent) return false;
  const keyOf = async ([frameId, intent]: FoundIntent) => {
    if (!intent) return "";
    const shown = withoutRelativeTimes(JSON.stringify(questionForIntent(intent))).replace(CLOCK, "");
    return `${shown}\n${await page.ask(frameId, "identifyElement", intent.handle)}`;
  };
  const key = await keyOf([frameId, intent]);
  const asked = questionsOf.get(page) ?? new Map<string, RiskQuestion>();
  const question = asked.get(key) ?? questionForIntent(intent);
  questionsOf.set(page, asked.set(key, question));
  await approveRiskyStep(question, {
    key,
    currentKey: () => readIntent(isDeclaredRisky).then(keyOf),
    location: { frameId, handle: intent.handle },
  });
  return true;
}

/** Has a risky click approved. `point` is read again before the click, since the element may have moved. */
export function approveClick(page: TabHandle, point: () => Point): Promise<boolean> {
  return approveIfRisky(page, async (isDeclared) => {
    await page.frames();
    let frameId = 0;
    let found = await page.ask(frameId, "intentAt", point(), isDeclared);
    while (found && "point" in found) {
      frameId = found.frameId;
      found = await page.ask(frameId, "intentAt", found.point, isDeclared);
    }
    return [frameId, found];
  });
}

/** Has a key approved if what it would activate is risky. */
export function approveKey(
  page: TabHandle,
  key: string,
  { ctrl, meta }: ModifierKeys,
  focusedFrame: () => Promise<number>,
): Promise<boolean> {
  return approveIfRisky(page, async (isDeclared) => {
    const [frameId, name] = [await focusedFrame(), /^[\r\n]$/.test(key) ? "Enter" : key];
    return [frameId, await page.ask(frameId, "intentOfKey", name, Boolean(ctrl || meta), isDeclared)];
  });
}

/** Has a field's new value approved if the change submits a risky form. `choice` is an option of a list. */
export function approveChange(
  page: TabHandle,
  { frameId, handle }: ElementHandle,
  choice?: string,
): Promise<boolean> {
  return approveIfRisky(page, async () => [
    frameId,
    await page.ask(frameId, "intentOfChange", handle, choice ?? ""),
  ]);
}
