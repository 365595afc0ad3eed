// The MCP resources. Each is a tool's answer without arguments, or is read from the extension's own state.

import type { App } from "./app";
import type { Result } from "./dispatch/tool";
import { generalGuides } from "./features/memory/guide";
import { resultOf } from "./features/memory/tools";

export type Resource = { name: string; uri: string; description: string } & (
  | { tool: string }
  | { read(app: App): Promise<Result> }
);

export const RESOURCES: Resource[] = [
  {
    name: "current-page-dom",
    uri: "browser://dom/snapshot",
    description: "The controls of your tab, or else of the tab in front.",
    tool: "get_dom_snapshot",
  },
  { name: "open-tabs", uri: "browser://tabs", description: "The open tabs.", tool: "list_tabs" },
  {
    name: "site-guides",
    uri: "fsb://site-guides",
    description: "The general guides, and the sites that this browser has maps of.",
    read: async ({ services }) => ({
      guides: (await services.maps.state()).kept.map(({ domain, pages }) => ({ domain, pages })),
      categories: generalGuides(),
    }),
  },
  {
    name: "memory",
    uri: "fsb://memory",
    description: "Everything that is remembered, newest first.",
    read: async ({ memory }) => ({ memories: (await memory.state()).entries.map(resultOf) }),
  },
  {
    name: "extension-config",
    uri: "fsb://config",
    description: "The extension's settings, without keys.",
    async read({ choices, providers }) {
      const { maxAgents, maxTriggers, changeReports } = choices.settings.peek();
      const { provider: modelProvider, model } = providers.names();
      return { config: { modelProvider, modelName: model || "none", maxAgents, maxTriggers, changeReports } };
    },
  },
];
