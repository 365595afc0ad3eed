// The MCP resources. Each is a tool's answer without arguments, or is read from the extension's own state.
import { toLine } from "../../../web/util/text";
import { type Caller, isRemote } from "../../shared/caller";
import { ToolError } from "../../shared/errors";
import type { DispatchParts } from "../dispatch/dispatcher";
import type { Result } from "../dispatch/tool";
import type { Providers } from "../features/autopilot/providers";
import { generalGuides } from "../features/memory/guide";
import type { Memory } from "../features/memory/memory";
import { toMemoryResult } from "../features/memory/tools";
import type { SiteMaps } from "../features/site-maps/site-maps";

interface ResourceDependencies extends DispatchParts<"dispatcher" | "settings"> {
  maps: SiteMaps;
  memory: Memory;
  providers: Providers;
}

type Resource = { name: string; uri: string; description: string } & (
  | { tool: string }
  | { read(deps: ResourceDependencies): Promise<Result> }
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
    read: async ({ maps }) => ({
      guides: (await maps.state()).saved.map(({ domain, pages }) => ({ domain, pages })),
      categories: generalGuides(),
    }),
  },
  {
    name: "memory",
    uri: "fsb://memory",
    description: "Everything that is remembered, newest first.",
    read: async ({ memory }) => ({ memories: (await memory.state()).entries.map(toMemoryResult) }),
  },
  {
    name: "extension-config",
    uri: "fsb://config",
    description: "The extension's settings, without keys.",
    async read({ settings, providers }) {
      const { maxAgents, maxTriggers, changeReports } = settings.peek();
      const { provider: modelProvider, model } = providers.names();
      return { config: { modelProvider, modelName: model || "none", maxAgents, maxTriggers, changeReports } };
    },
  },
];

export class Resources {
  constructor(private readonly deps: ResourceDependencies) {}

  /** Reads a resource. Throws if there is none at `uri`, or it is not for this caller. */
  async read(caller: Caller, uri: string): Promise<Result> {
    const resource = RESOURCES.find((one) => one.uri === uri);
    if (!resource) throw new ToolError("INVALID_ARGUMENTS", `There is no resource ${toLine(uri, 200)}.`);
    if ("tool" in resource)
      return this.deps.dispatcher.call(caller, resource.tool, {}, { isResourceRead: true });
    if (isRemote(caller))
      throw new ToolError("SITE_NOT_ALLOWED", "That resource is for clients on the owner's machine.");
    return { success: true, ...(await resource.read(this.deps)) };
  }
}
