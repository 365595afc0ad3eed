// Turns a call into a step that holds no secret. Values in, values out.
import { SECRET_PLACEHOLDER } from "../../../../web/mirror/capture/secret-text";
import { canonicalJson } from "../../../shared/canonical-json";
import {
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
import { isSelectorName, selectorsOf } from "./selectors";
import { bytesOf, MAX_CHARS, MAX_SESSION_BYTES, type Session, type SessionStep } from "./session";

/** A shorter secret is too likely to be part of ordinary text. */
const MIN_SECRET_CHARS = 4;
export const MAX_URL_CHARS = 2000;
/** These say who called and in which tab, not what was done. */
const INCIDENTAL = /^(visual_reason|client|is_final|tab_id|target_tab_id|session_token)$/;

export const cleanText = (text: string): string =>
  redactText(text.slice(0, 2 * MAX_CHARS))
    .slice(0, MAX_CHARS)
    .toWellFormed();
export const cleanUrl = (url: string): string => cleanText(redactUrl(url)).slice(0, MAX_URL_CHARS);

/** `secrets` is what the call is known to have put into secret fields. */
export function stepOf(call: FinishedCall, logicalTab: string): { step: SessionStep; secrets: string[] } {
  const { tool, result, page } = call;
  const given = Object.fromEntries(Object.entries(call.args).filter(([name]) => !INCIDENTAL.test(name)));
  const [args, secrets] = [{ ...given }, [] as string[]];
  const selectors = selectorsOf(given, tool.name);
  const elements = selectors.map((selector) => page?.fingerprints.get(selector) ?? null);
  const isNamed = (at: number) => isSecretName(`${selectors[at] ?? ""} ${elements[at]?.text ?? ""}`);
  const hide = (value: string, isSecret: boolean) => {
    if (isSecret) secrets.push(value);
    // A call that failed may never have reached the field that would have shown it to be secret.
    return isSecret || !result.success ? REDACTED : value;
  };

  const name = tool.typedArgument ?? "";
  const typed = args[name];
  const asked = (result.handled as { message?: string } | undefined)?.message ?? "";
  if (typeof typed === "string" && (name !== "key" || [...typed.replace(/^shift\+/i, "")].length === 1))
    args[name] = hide(typed, page?.receivedSecret === true || isNamed(0) || isSecretName(asked));
  if (Array.isArray(typed)) {
    const filled = (Array.isArray(result.filled) ? result.filled : []) as Result[];
    const isMasked = (at: number) => filled[at]?.value === SECRET_PLACEHOLDER;
    const isUnplaced = page?.receivedSecret === true && !filled.some((_, at) => isMasked(at));
    args[name] = (typed as Result[]).map((field, at) => ({
      ...field,
      value: hide(String(field.value), isUnplaced || isMasked(at) || isNamed(at)),
    }));
  }
  if (typeof args.code === "string" && isSecretName(args.code) && /\.value\s*=[^=]/.test(args.code))
    args.code = REDACTED;
  const path = tool.pathArgument ?? "";
  if (typeof args[path] === "string") args[path] = `${REDACTED}/${args[path].split(/[\\/]/).at(-1)}`;

  const byKey = redactByKey(args);
  secrets.push(...byKey.secrets);
  const clean = mapStrings(byKey.redacted as Result, (text, key) =>
    isSelectorName(key) ? text : cleanText(key === "url" ? redactUrl(text) : text),
  );
  const kept = bytesOf(clean) > MAX_SESSION_BYTES / 5 ? {} : clean;
  const step: SessionStep = {
    tool: tool.name,
    arguments: kept,
    isRedacted: canonicalJson(kept) !== canonicalJson(given) || undefined,
    reason: cleanText(call.step.reason),
    success: result.success === true,
    errorCode: typeof result.errorCode === "string" ? result.errorCode : undefined,
    mayHaveExecuted: result.mayHaveExecuted === true || undefined,
    hadEffect: typeof result.hadEffect === "boolean" ? result.hadEffect : undefined,
    url: cleanUrl(call.step.url),
    logicalTab,
    element: page?.targetInfo && { ...page.targetInfo, text: cleanText(page.targetInfo.text) },
    elements: elements.some(Boolean) ? elements : undefined,
    at: call.step.at,
  };
  return { step, secrets: secrets.filter(({ length }) => length >= MIN_SECRET_CHARS && length <= MAX_CHARS) };
}

/** Takes known secrets out of all of a session's free text, also from before they were known. */
export function without(secrets: string[], censor: (value: Result) => Result, session: Session): Session {
  const clean = <T extends Result>(value: T) => redactSecrets(censor(value), secrets) as T;
  const { task, result, urls } = session;
  const steps = session.steps.map(({ arguments: args, reason, url, element, elements, ...rest }) => {
    const free = clean({ arguments: args, reason, url, element, elements });
    const isRedacted = rest.isRedacted || canonicalJson(free.arguments) !== canonicalJson(args) || undefined;
    return { ...rest, ...free, isRedacted };
  });
  return { ...session, ...clean({ task, result, urls }), steps };
}
