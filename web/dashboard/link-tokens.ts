// Reads the tokens and keys that pairing, help and embed links carry in their URL fragment.
import { type KeyStore, keysOfLink, linkKeyOf } from "../relay/encryption/keys";

const fragmentOf = (link: string): string => /#(.*)/s.exec(link)?.[1]?.trim() ?? "";

/** A typed code or a pairing link's token, with the link's key if it has one. */
export interface PairingInput {
  code: string;
  isLink: boolean;
  key?: string;
}

export function pairingLink(link: string): PairingInput | undefined {
  const code = pairingToken(link);
  return code ? { code, isLink: true, key: linkKeyOf(link) } : undefined;
}

/** Reads the pairing field. It is undefined for other text with a link's key, since the server is sent the code. */
export function typedPairing(text: string): PairingInput | undefined {
  const input = pairingLink(text) ?? { code: text, isLink: false };
  return /key(=|%3D)/i.test(input.code) ? undefined : input;
}

/** The token of a `#pair=` link. */
export function pairingToken(link: string): string | undefined {
  return new URLSearchParams(fragmentOf(link)).get("pair")?.trim() || undefined;
}

/** The grant of a `#help=` link. It is empty if the link was cut short there. */
export function helpToken(link: string): string | undefined {
  return new URLSearchParams(fragmentOf(link)).get("help")?.trim();
}

/** The grant of an embed link: `#grant=TOKEN`, or the token alone. */
export function grantToken(link: string): string | undefined {
  const fragment = fragmentOf(link);
  // A damaged link must fail as itself, not fall back to some other browser that this device knows.
  return new URLSearchParams(fragment).get("grant")?.trim() || fragment || undefined;
}

/** The keys of an embed or help link, if it has any. They stay in the address, and are not stored. */
export function linkKeys(link: string): KeyStore | undefined {
  const keys = keysOfLink(linkKeyOf(link) ?? "");
  return keys && { load: () => keys, save: () => undefined };
}
