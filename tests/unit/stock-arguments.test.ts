import { expect, test } from "vitest";
import { parseArguments } from "../../extension/background/dispatch/arguments";
import { fromStock } from "../../extension/background/mcp/stock-messages";
import { TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";

const action = (tool, params) => ["mcp:execute-action", { tool, params }];

test.each([
  [...action("upload_file", { selector: "a", file_path: "/a" }), "upload_file", { file_path: "/a" }],
  [...action("dropfile", { selector: "a", fileName: "b" }), "drop_file", { fileName: "b" }],
  [...action("fillsheet", { startCell: "A1", data: "1" }), "fill_sheet", { csvData: "1" }],
  [...action("readsheet", { range: "A1" }), "read_sheet", { range: "A1" }],
  [
    "mcp:capture-screenshot",
    { mode: "full_page", tab_id: 2 },
    "capture_screenshot",
    { mode: "full_page", tab_id: 2 },
  ],
  [
    "mcp:trigger",
    { selector: "a", condition: { kind: "changed" } },
    "trigger",
    { condition: { kind: "changed" } },
  ],
  ["mcp:stop-trigger", { trigger_id: "t" }, "stop_trigger", { trigger_id: "t" }],
  ["mcp:get-trigger-status", { trigger_id: "t" }, "get_trigger_status", { trigger_id: "t" }],
  ["mcp:list-triggers", { status: "fired" }, "list_triggers", { status: "fired" }],
])("the stock server's %s %j reaches %s", (type, payload, name, expected) => {
  const { tool, args } = fromStock(type, { ...payload, agentId: "a" });
  expect(tool).toBe(name);
  expect(parseArguments(TOOL_DEFINITIONS.get(name), args)).toMatchObject(expected);
});
