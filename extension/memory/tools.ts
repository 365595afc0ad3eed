// What the autopilot remembers: the tools.
import type { Tool } from "../tools/tool";

export const MEMORY: Tool[] = [];
