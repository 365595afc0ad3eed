// Sites' own APIs, called from their tabs: the tools.
import type { Tool } from "../tools/tool";

export const CAPABILITIES: Tool[] = [];
