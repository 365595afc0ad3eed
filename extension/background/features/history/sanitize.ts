// Turns a tool call into a step that is safe to store: without secrets, file paths or overlong text.
import { SECRET_PLACEHOLDER } from "../../../../web/mirror/capture/secret-text";
import { jsonBytes } from "../../../../web/util/bytes";
import { canonicalJson } from "../../../shared/canonical-json";
import {
  hideVaultSecrets,
  isSecretName,
  mapStrings,
  REDACTED,
  redactByKey,
  redactSecrets,
  redactText,
  redactUrl,
} from "../../../shared/redact";
import type { FinishedCall } from "../../dispatch/dispatcher";
import type { Result } from "../../dispatch/tool";
import { isSelectorArgument, selectorsOf } from "./selectors";
import {
  CUT_NOTICE,
  cutToLimit,
  MAX_SESSION_BYTES,
  MAX_STRING_CHARS,
  type Session,
  type SessionStep,
} from "./session";

/** A shorter secret is too likely to be part of ordinary text. */
const MIN_SECRET_CHARS = 4;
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

const isCharacterKey = (key: string): boolean => [...key.replace(/^shift\+/i, "")].length === 1;
const assignsSecret = (script: string): boolean => isSecretName(script) && /\.value\s*=[^=]/.test(script);

/**
 * Redacts what a call typed into secret fields, and returns those values as `secrets`.
 * `targetNames` has the selector and label of each field.
 */
function redactTyped(
  { tool, result, page }: FinishedCall,
  typed: unknown,
  targetNames: string[],
): { redacted: unknown; secrets: string[] } {
  const secrets: string[] = [];
  const redact = (value: string, isSecret: boolean) => {
    if (isSecret) secrets.push(value);
    // A call that failed may never have reached the field that would have shown it to be secret.
    return isSecret || !result.success ? REDACTED : value;
  };
  const hasSecretName = (index: number) => isSecretName(targetNames[index] ?? "");
  const receivedSecret = page?.receivedSecret === true;

  if (Array.isArray(typed)) {
    const filled = (Array.isArray(result.filled) ? result.filled : []) as Result[];
    const isMasked = (index: number) => filled[index]?.value === SECRET_PLACEHOLDER;
    // Some field was secret, but the result does not say which.
    const areAllSecret = receivedSecret && !filled.some((_, index) => isMasked(index));
    const redacted = (typed as Result[]).map((field, index) => ({
      ...field,
      value: redact(String(field.value), areAllSecret || isMasked(index) || hasSecretName(index)),
    }));
    return { redacted, secrets };
  }
  if (typeof typed !== "string" || (tool.typesKeyName && !isCharacterKey(typed)))
    return { redacted: typed, secrets };
  const dialogPrompt = (result.handled as { message?: string } | undefined)?.message ?? "";
  const redacted = redact(typed, receivedSecret || hasSecretName(0) || isSecretName(dialogPrompt));
  return { redacted, secrets };
}

/** Returns a call's arguments as they may be stored, and the secrets that were removed from them. */
function sanitizeArguments(
  call: FinishedCall,
  given: Result,
  targetNames: string[],
): { args: Result; secrets: string[] } {
  const { typedArgument = "", scriptArgument = "", pathArgument = "" } = call.tool;
  const args = { ...given };
  const typed = redactTyped(call, given[typedArgument], targetNames);
  if (typedArgument in given) args[typedArgument] = typed.redacted;
  const { [scriptArgument]: script, [pathArgument]: path } = given;
  if (typeof script === "string" && assignsSecret(script)) args[scriptArgument] = REDACTED;
  if (typeof path === "string") args[pathArgument] = `${REDACTED}/${path.split(/[\\/]/).at(-1)}`;

  const keyed = redactByKey(args);
  const sanitized = mapStrings(keyed.redacted as Result, sanitizeArgument);
  return {
    args: jsonBytes(sanitized) > MAX_ARGUMENTS_BYTES ? { arguments: CUT_NOTICE } : sanitized,
    secrets: [...typed.secrets, ...keyed.secrets].filter(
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
  const targetNames = selectors.map((selector, index) => `${selector} ${elements[index]?.text ?? ""}`);
  const { args, secrets } = sanitizeArguments(call, given, targetNames);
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

/** Removes `secrets` and the vault's secrets from all of a session's free text, earlier steps included. */
export function redactSession(session: Session, secrets: string[]): Session {
  const redact = <T>(value: T) => redactSecrets(hideVaultSecrets(value), secrets);
  const steps = session.steps.map(({ arguments: args, reason, url, element, elements, ...rest }) => {
    const redacted = redact({ arguments: args, reason, url, element, elements });
    const lostArguments = canonicalJson(redacted.arguments) !== canonicalJson(args);
    return { ...rest, ...redacted, isRedacted: rest.isRedacted || lostArguments || undefined };
  });
  const { task, result, urls, messages } = session;
  return { ...session, ...redact({ task, result, urls, messages }), steps };
}
