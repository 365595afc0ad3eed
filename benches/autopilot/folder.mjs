// The folder through which the harness and its client talk.
import { fileURLToPath } from "node:url";

export const FOLDER =
  process.env.AUTOPILOT_DIR ?? fileURLToPath(new URL("../../target/autopilot", import.meta.url));
export const POLL_MS = 100;
