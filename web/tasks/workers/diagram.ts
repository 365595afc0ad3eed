// The worker that lays out a Mermaid diagram as SVG.
import { type RenderResult, render } from "mermaid";
import { serve } from "../../util/worker-rpc";

const MAX_EDGES = 200;

export async function layOut(
  code: string,
  isDark: boolean,
): Promise<Pick<RenderResult, "svg" | "width" | "height" | "diagramType">> {
  const config = {
    securityLevel: "strict",
    maxEdges: MAX_EDGES,
    theme: isDark ? "dark" : "default",
  } as const;
  const { svg, width, height, diagramType } = await render("diagram", code, { config });
  return { svg, width, height, diagramType };
}

serve(layOut);
