// Sites' own APIs, called from their tabs.
import type { App } from "../worker/app";

export class Capabilities {
  static async load(app: () => App): Promise<Capabilities> {
    return new Capabilities(app);
  }

  private constructor(readonly app: () => App) {}

  /** Called once `app` can be read. */
  begin(): void {}
}
