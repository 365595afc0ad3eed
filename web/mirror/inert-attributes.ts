// Says which attributes a viewer leaves out or replaces because they could run, navigate or load. A source
// needs to know too, as it reports the selectors that test them.
import { attempt } from "../util/attempt";

const FORBIDDEN_ATTRIBUTE =
  /^(on.*|srcdoc|(image)?srcset|(form)?action|ping|http-equiv|manifest|codebase|archive|classid|lowsrc|attributionsrc|autofocus|autoplay|preload|crossorigin|loading|is|nonce|sandbox|csp|allow|credentialless|target|download|xml:base)$/i;

/** Whether a viewer leaves this attribute out. */
export function isForbidden(tag: string, name: string, value: string): boolean {
  if (FORBIDDEN_ATTRIBUTE.test(name)) return true;
  if (tag === "style" || tag === "template") return name !== "id" && name !== "class";
  if (tag === "meta") return !/^(id|class|content)$/.test(name) && value !== "color-scheme";
  // With a `type`, an object would not show its children.
  if (tag === "object") return /^(data|type)$/i.test(name);
  // An SVG animation could set the URL of a link or an image.
  return /^attributeName$/i.test(name) && /href|^on/i.test(value.trim());
}

/** Whether a viewer keeps this `href`, for selectors to read. Nobody can follow it in a mirror. */
export function keepsHref(tag: string, value: string): boolean {
  if (value.startsWith("#")) return true;
  if (tag !== "a" && tag !== "area") return false;
  if (!value.includes(":") || /^https?:/.test(value)) return true;
  const scheme = attempt(() => new URL(value, "https://relative.invalid").protocol) ?? "";
  return /^(https?|mailto|tel):$/.test(scheme);
}
