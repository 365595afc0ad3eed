// The worker that lays out a Mermaid diagram as SVG.
import { type RenderResult, render } from "mermaid";
import { serve } from "../../util/worker-rpc";

const MAX_EDGES = 200;

type Diagram = Pick<RenderResult, "svg" | "width" | "height" | "diagramType">;

export async function layOut(code: string, isDark: boolean): Promise<Diagram> {
  const theme = isDark ? "dark" : "default";
  const config = { securityLevel: "strict", maxEdges: MAX_EDGES, theme } as const;
  const { svg, width, height, diagramType } = await render("diagram", code, { config });
  return { svg, width, height, diagramType };
}

serve(layOut);
