// Reads the tokens that pairing, help and embed links carry in their URL fragment.

const fragmentOf = (link: string): string => /#(.*)/s.exec(link)?.[1]?.trim() ?? "";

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
