// The record of agents' sessions.
import type { App } from "../worker/app";

export class History {
  static async load(app: () => App): Promise<History> {
    return new History(app);
  }

  private constructor(readonly app: () => App) {}

  /** Called once `app` can be read. */
  begin(): void {}
}
