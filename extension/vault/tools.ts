// Logins and cards under a passphrase: the tools.
import type { Tool } from "../tools/tool";

export const VAULT: Tool[] = [];
