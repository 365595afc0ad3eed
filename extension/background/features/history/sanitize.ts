// Turns a tool call into a step that is safe to store: without secrets, file paths or overlong text.
import { isSecretFieldName } from "../../../../web/mirror/capture/secret-names";
import { SECRET_PLACEHOLDER } from "../../../../web/mirror/capture/secret-text";
import { attempt } from "../../../../web/util/attempt";
import { jsonBytes } from "../../../../web/util/bytes";
import { canonicalJson } from "../../../shared/canonical-json";
import {
  hideVaultSecrets,
  mapStrings,
  REDACTED,
  redactByKey,
  redactText,
  redactUrl,
} from "../../../shared/redact";
import {
  allTypedSecrets,
  describeSecret,
  secretRemover,
  type TypedSecret,
  typedSecrets,
} from "../../../shared/typed-secrets";
import type { FinishedCall } from "../../dispatch/dispatcher";
import type { Result } from "../../dispatch/tool";
import { OUTCOME_UNKNOWN } from "../autopilot/run";
import { type ModifierKeys, parseKey } from "../browser-tools/key-input";
import { isSelectorArgument, selectorsOf } from "./selectors";
import {
  CUT_NOTICE,
  cutToLimit,
  MAX_SESSION_BYTES,
  MAX_STRING_CHARS,
  type Session,
  type SessionStep,
} from "./session";

/** Anything shorter is one key of a secret. */
const MIN_SECRET_CHARS = 2;
export const MAX_URL_CHARS = 2000;
/** A step with larger arguments is stored without them. */
const MAX_ARGUMENTS_BYTES = MAX_SESSION_BYTES / 5;
/** Arguments that are not recorded: they say who called and in which tab, not what was done. */
const UNRECORDED_ARGUMENT = /^(visual_reason|client|is_final|tab_id|target_tab_id|session_token)$/;

/** Redacts a text. Past `maxChars` it is cut, and says so at its end. */
export const sanitizeText = (text: string, maxChars = MAX_STRING_CHARS): string =>
  cutToLimit(redactText(cutToLimit(text, 2 * maxChars)), maxChars);

export const sanitizeUrl = (url: string): string => sanitizeText(redactUrl(url), MAX_URL_CHARS);

function sanitizeArgument(text: string, name: string): string {
  if (isSelectorArgument(name)) return text;
  return sanitizeText(name === "url" ? redactUrl(text) : text);
}

/** Returns the character that a key types, or undefined for a key such as Tab and for a shortcut. */
function characterOf(name: string, flags: ModifierKeys): string | undefined {
  const { key = "", held } = attempt(() => parseKey(name, flags)) ?? {};
  return [...key].length === 1 && !held?.ctrl && !held?.meta ? key : undefined;
}

/** Whether the last part of a selector, which is the field and not its form, names a secret. */
const namesSecretField = (selector: string): boolean =>
  isSecretFieldName(selector.split(/[\s>]+(?![^[]*\])/).at(-1) ?? "");
/** Whether a script sets the value of a field that it finds by a secret's name. */
const assignsSecret = (script: string): boolean =>
  /\.value\s*=[^=]/.test(script) &&
  (script.replace(/\.value\s*=[^;\n]*/g, " value").match(/(["'`]).*?\1|\.\w+|\b\w+(?= value)/g) ?? []).some(
    isSecretFieldName,
  );

/** A text that a call was to type. `isChecked` is unset if the call failed before it reached the field. */
interface TypedText {
  text: string;
  isSecret: boolean;
  isChecked: boolean;
}

/** Lists what a call was to type, with an entry for each field. */
function typedTexts({ tool, args, result, page }: FinishedCall): TypedText[] {
  const typed = args[tool.typedArgument ?? ""];
  const selectors = typed === undefined ? [] : selectorsOf(args, tool);
  const hasSecretName = (selector = "") => {
    const { role = "", text = "" } = page?.fingerprints.get(selector) ?? {};
    // A toggle such as "Show password" takes only true or false.
    return !/^(checkbox|radio|switch)$/.test(role) && (namesSecretField(selector) || isSecretFieldName(text));
  };

  if (Array.isArray(typed)) {
    const filled = (Array.isArray(result.filled) ? result.filled : []) as Result[];
    return (typed as Result[]).map(({ value }, index) => ({
      text: String(value),
      isSecret:
        filled[index]?.value === SECRET_PLACEHOLDER ||
        page?.secretTexts?.includes(String(value)) ||
        hasSecretName(selectors[index]),
      isChecked: result.success === true || index < filled.length,
    }));
  }
  const text = tool.typesKeyName ? characterOf(String(typed), args) : typed;
  if (typeof text !== "string") return [];
  const dialogPrompt = (result.handled as { message?: string } | undefined)?.message ?? "";
  const isSecret = page?.receivedSecret || hasSecretName(selectors[0]) || isSecretFieldName(dialogPrompt);
  return [{ text, isSecret, isChecked: result.success === true || page?.targetInfo !== undefined }];
}

/** Lists what a call typed into password, code and card fields. */
export const typedSecretsOf = (call: FinishedCall): string[] =>
  typedTexts(call).flatMap(({ text, isSecret }) => (isSecret && text ? text : []));

/** Redacts the argument that a call typed. Text that never reached its field may have been for a secret one. */
function redactTyped(call: FinishedCall, typed: unknown): unknown {
  const isHidden = typedTexts(call).map(({ isSecret, isChecked }) => isSecret || !isChecked);
  if (!Array.isArray(typed)) return isHidden[0] ? REDACTED : typed;
  return typed.map((field: Result, index) => (isHidden[index] ? { ...field, value: REDACTED } : field));
}

/** Returns a call's arguments as they may be stored, and the secrets that were removed from them. */
function sanitizeArguments(call: FinishedCall, given: Result): { args: Result; secrets: string[] } {
  const { typedArgument = "", scriptArgument = "", pathArgument = "" } = call.tool;
  const args = { ...given };
  if (typedArgument in given) args[typedArgument] = redactTyped(call, given[typedArgument]);
  const { [scriptArgument]: script, [pathArgument]: path } = given;
  if (typeof script === "string" && assignsSecret(script)) args[scriptArgument] = REDACTED;
  if (typeof path === "string") args[pathArgument] = `${REDACTED}/${path.split(/[\\/]/).at(-1)}`;

  const keyed = redactByKey(args);
  const sanitized = mapStrings(keyed.redacted as Result, sanitizeArgument);
  return {
    args: jsonBytes(sanitized) > MAX_ARGUMENTS_BYTES ? { arguments: CUT_NOTICE } : sanitized,
    secrets: [...typedSecretsOf(call), ...keyed.secrets].filter(
      ({ length }) => length >= MIN_SECRET_CHARS && length <= MAX_STRING_CHARS,
    ),
  };
}

/** Makes the step that records a call. `secrets` is what the call is known to have put into secret fields. */
export function toStep(call: FinishedCall, logicalTab: string): { step: SessionStep; secrets: string[] } {
  const { tool, result, page } = call;
  const given = Object.fromEntries(
    Object.entries(call.args).filter(([name]) => !UNRECORDED_ARGUMENT.test(name)),
  );
  const selectors = selectorsOf(given, tool);
  const elements = selectors.map((selector) => page?.fingerprints.get(selector) ?? null);
  const { args, secrets } = sanitizeArguments(call, given);
  const step: SessionStep = {
    tool: tool.name,
    arguments: args,
    isRedacted: canonicalJson(args) !== canonicalJson(given) || undefined,
    reason: sanitizeText(call.step.reason),
    success: result.success === true,
    errorCode: typeof result.errorCode === "string" ? result.errorCode : undefined,
    mayHaveExecuted: result.mayHaveExecuted === true || undefined,
    hadEffect: typeof result.hadEffect === "boolean" ? result.hadEffect : undefined,
    url: sanitizeUrl(call.step.url),
    logicalTab,
    element: page?.targetInfo && { ...page.targetInfo, text: sanitizeText(page.targetInfo.text) },
    elements: elements.some(Boolean) ? elements : undefined,
    at: call.step.at,
  };
  return { step, secrets };
}

/** Makes the step of a call that never ended. Its arguments are left out: nothing tells which were secret. */
export const toCutOffStep = (tool: string, reason: string, url: string): SessionStep => ({
  tool,
  arguments: {},
  isRedacted: true,
  reason: sanitizeText(reason),
  success: false,
  errorCode: OUTCOME_UNKNOWN,
  mayHaveExecuted: true,
  url: sanitizeUrl(url),
  logicalTab: "",
  at: Date.now(),
});

/** Removes `secrets`, the typed secrets and the vault's from all of a session's free text, earlier steps included. */
export function redactSession(session: Session, secrets: string[]): Session {
  // Removing the start of a secret that is still being typed would leave its end unrecognisable.
  const typed = session.status === "running" ? typedSecrets.peek() : allTypedSecrets.peek();
  const given = secrets.map((secret) => describeSecret(secret, [session.task]));
  return removeSecrets(session, [...typed, ...given], hideVaultSecrets);
}

/** Removes from a session that has ended the secrets that were typed since. */
export const redactEndedSession = (session: Session): Session =>
  removeSecrets(session, typedSecrets.peek(), (value) => value);

function removeSecrets(
  session: Session,
  secrets: readonly TypedSecret[],
  hideOthers: <T>(value: T) => T,
): Session {
  const [fromSteps, fromProse] = [secretRemover(secrets, false), secretRemover(secrets)];
  const redact = <T>(value: T) => fromSteps(hideOthers(value));
  const steps = session.steps.map(({ arguments: args, reason, url, element, elements, ...rest }) => {
    const redacted = redact({ arguments: args, reason, url, element, elements });
    const lostArguments = canonicalJson(redacted.arguments) !== canonicalJson(args);
    return { ...rest, ...redacted, isRedacted: rest.isRedacted || lostArguments || undefined };
  });
  const { task, result, urls, messages } = session;
  return { ...session, ...fromProse(hideOthers({ task, result, messages })), urls: redact(urls), steps };
}
