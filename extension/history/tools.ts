// The record of agents' sessions: the tools.
import type { Tool } from "../tools/tool";

export const HISTORY: Tool[] = [];
