// Removes secrets from text, addresses and JSON before they are shown, logged or stored.
import { isSecretKey, isSecretName } from "../../web/mirror/capture/secret-names";
import { SECRET_PLACEHOLDER, SecretRedactor } from "../../web/mirror/capture/secret-text";
import { hideTitleTokens, hideUrlTokens, REDACTED } from "../../web/mirror/capture/secret-urls";
import { attempt } from "../../web/util/attempt";
import { redactShapes } from "./secret-shapes";

export { isSecretName, REDACTED };

/** How deep `redactByKey` looks. Anything deeper is redacted whole. */
const MAX_DEPTH = 20;

/** The secrets that the vault has filled into pages since the browser started. Only the worker's copy has any. */
export const vaultSecrets = new SecretRedactor();

/** Rewrites every string in a JSON value. `key` is the key that the string is under. */
export function mapStrings<T>(value: T, change: (text: string, key: string) => string, key = ""): T {
  if (typeof value === "string") return change(value, key) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, key)) as T;
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, mapStrings(field, change, name)]);
  return Object.fromEntries(fields);
}

/** Hides the vault's secrets in every string of a JSON value, except in a screenshot's data. */
export function hideVaultSecrets<T>(value: T): T {
  if (vaultSecrets.list.length === 0) return value;
  return mapStrings(value, (text, key) => (key === "image_data" ? text : vaultSecrets.hide(text)));
}

/** Hides the vault's secrets in an address. The origin stays, since it decides who may be told of a page. */
export const hideVaultSecretsInUrl = (url: string): string =>
  url.replace(
    /^([^/]*\/\/[^/?#]*)(.*)$/s,
    (_, origin: string, rest: string) => origin + vaultSecrets.hide(rest),
  );

/** Removes an address's login, its tokens and the vault's secrets, for what is logged or stored. */
export const redactUrl = (url: string): string => hideUrlTokens(hideVaultSecretsInUrl(url), true);

/** Does the same for a viewer, but leaves plain words such as `?code=US` readable. */
export const redactShownUrl = (url: string): string => hideUrlTokens(hideVaultSecretsInUrl(url));

/** Whether an address has a placeholder in it, and so leads nowhere. */
export const isRedactedUrl = (url: string): boolean =>
  [REDACTED, SECRET_PLACEHOLDER].some((mark) => url.includes(mark) || url.includes(encodeURIComponent(mark)));

/** Removes the vault's secrets from a page's title, and the tokens of its address, which a title may repeat. */
export const redactTitle = (title: string, url: string): string =>
  hideTitleTokens(vaultSecrets.hide(title), url);

/** Redacts whatever in free text has the shape of a secret. Ordinary words stay, whatever comes before them. */
export const redactText = (text: string): string =>
  redactShapes(text.replace(/\bhttps?:\/\/(?:(?!\)?\]\()[^\s"'<>])+(?<![.,;)])/g, redactUrl));

/** Whether a field of JSON holds a secret. A switch such as `"pin": true` holds none. */
const isSecretField = (name: string, value: unknown): boolean =>
  isSecretKey(name) && typeof value !== "boolean" && value !== null && value !== "";

/**
 * Redacts a request's body for someone who must approve it. JSON and forms are redacted value by value, so that
 * no value can make another disappear.
 */
export function redactBody(body: string): string {
  const show = (value: unknown): string => {
    if (Array.isArray(value)) return `[${value.map(show).join(",")}]`;
    if (typeof value === "string") return JSON.stringify(redactText(value));
    if (typeof value !== "object" || value === null) return redactText(String(value));
    return `{${Object.entries(value).map(showField).join(",")}}`;
  };
  const showField = ([name, value]: [string, unknown]): string => {
    // An object's own fields say which of them are secret.
    const isSecret =
      isSecretField(name, value) && [value].flat().every((one) => typeof one !== "object" || !one);
    return `${JSON.stringify(name)}:${isSecret ? REDACTED : show(value)}`;
  };
  const showPair = (pair: string): string => {
    const [, name = "", value = ""] = /^([\w.%[\]-]+)=(\S*)$/.exec(pair) ?? [];
    return isSecretField(name.replace(/%5[BD]/gi, " "), value) ? `${name}=${REDACTED}` : redactText(pair);
  };
  const json: unknown = attempt(() => JSON.parse(body));
  return json === undefined ? body.split("&").map(showPair).join("&") : show(json);
}

/** Redacts every part of a JSON value that is under a secret key. Also returns the strings that it removed. */
export function redactByKey(json: unknown): { redacted: unknown; secrets: string[] } {
  const secrets: string[] = [];
  const redact = (value: unknown, key: string, depth: number): unknown => {
    if (isSecretField(key, value) && typeof value === "string") secrets.push(value);
    if (isSecretField(key, value) || depth > MAX_DEPTH) return REDACTED;
    if (Array.isArray(value)) return value.map((item) => redact(item, key, depth + 1));
    if (typeof value !== "object" || value === null) return value;
    const fields = Object.entries(value).map(([name, field]) => [name, redact(field, name, depth + 1)]);
    return Object.fromEntries(fields);
  };
  return { redacted: redact(json, "", 0), secrets };
}

/** Redacts the given secrets in every string of a JSON value, as they are and as an address encodes them. */
export function redactSecrets<T>(value: T, secrets: readonly string[]): T {
  const spellings = secrets
    .flatMap((secret) => [
      secret,
      encodeURIComponent(secret.toWellFormed()),
      new URLSearchParams({ s: secret }).toString().slice("s=".length),
    ])
    // Replacing a part of the placeholder would change the text again on every pass.
    .filter((spelling) => !REDACTED.includes(spelling))
    .sort((a, b) => b.length - a.length);
  return mapStrings(value, (text) => spellings.reduce((rest, one) => rest.replaceAll(one, REDACTED), text));
}
