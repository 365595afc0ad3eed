// Translates the stock MCP server's messages into tool calls and resource reads.
import type { Result } from "../dispatch/tool";

/** The verbs of `mcp:execute-action` that are not a tool's name in camelCase. */
const VERBS: Record<string, string> = {
  siteSearch: "search",
  type: "type_text",
  toggleCheckbox: "check_box",
  dropfile: "drop_file",
  keyPress: "press_key",
  dragdrop: "drag_drop",
  fillsheet: "fill_sheet",
  readsheet: "read_sheet",
};
const RENAMED: Record<string, string> = {
  ctrlKey: "ctrl",
  shiftKey: "shift",
  altKey: "alt",
  sourceRef: "sourceSelector",
  targetRef: "targetSelector",
  data: "csvData",
  paymentMethodId: "payment_method_id",
};

/** By message type, after `mcp:`. A type that is not here is its tool's name with dashes. */
const MESSAGES: Record<string, string> = {
  "get-dom": "get_dom_snapshot",
  "get-tabs": "list_tabs",
  "get-site-guides": "get_site_guide",
  "go-back": "back",
  "start-automation": "run_task",
  "stop-automation": "stop_task",
  "get-status": "get_task_status",
  "capabilities-search": "search_capabilities",
  "capabilities-invoke": "invoke_capability",
  "get-session": "get_session_detail",
  "get-memory": "get_memory_stats",
  "list-payments": "list_payment_methods",
};

/** The messages that read a resource when they carry no agent and no arguments of a tool. */
const RESOURCES: Record<string, string> = {
  "mcp:get-dom": "browser://dom/snapshot",
  "mcp:get-tabs": "browser://tabs",
  "mcp:get-site-guides": "fsb://site-guides",
  "mcp:get-memory": "fsb://memory",
  "mcp:get-config": "fsb://config",
};

const fields = (value: unknown): Result => (value && typeof value === "object" ? (value as Result) : {});
const lookUp = (table: Record<string, string>, key: string): string | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;
const rename = (args: Result): Result =>
  Object.fromEntries(Object.entries(args).map(([name, value]) => [lookUp(RENAMED, name) ?? name, value]));

export function fromStock(type: string, payload: Result): { uri: string } | { tool: string; args: Result } {
  const uri = lookUp(RESOURCES, type);
  if (uri && !payload.agentId && !payload.domain && !payload.statsOnly) return { uri };
  if (type === "mcp:task-status") return { tool: String(payload.tool), args: fields(payload.params) };
  if (type === "mcp:execute-action") {
    const verb = String(payload.tool);
    const { visualReason, client, isFinal } = fields(payload.visualSession);
    const snakeCase = verb.replace(/^cdp/, "").replace(/(?<=.)[A-Z]/g, "_$&");
    const args = {
      ...rename(fields(payload.params)),
      visual_reason: visualReason,
      client,
      is_final: isFinal,
    };
    return { tool: lookUp(VERBS, verb) ?? snakeCase.toLowerCase(), args };
  }
  const name = type.replace(/^mcp:/, "");
  const args = {
    tab_id: payload.tabId,
    ...rename(payload),
    ...fields(payload.filters),
    ...fields(payload.options),
  };
  return { tool: lookUp(MESSAGES, name) ?? name.replaceAll("-", "_"), args };
}
