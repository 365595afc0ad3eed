// Logins and cards under a passphrase.
import type { App } from "../worker/app";

export class Vault {
  static async load(app: () => App): Promise<Vault> {
    return new Vault(app);
  }

  private constructor(readonly app: () => App) {}

  /** Called once `app` can be read. */
  begin(): void {}
}
