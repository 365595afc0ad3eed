// Logins and cards under a passphrase, on the options page.
import type { JSX } from "preact";

export function VaultSection(): JSX.Element | null {
  return null;
}
