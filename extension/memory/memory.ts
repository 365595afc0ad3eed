// What the autopilot remembers.
import type { App } from "../worker/app";

export class Memory {
  static async load(app: () => App): Promise<Memory> {
    return new Memory(app);
  }

  private constructor(readonly app: () => App) {}

  /** Called once `app` can be read. */
  begin(): void {}
}
