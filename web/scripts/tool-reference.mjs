// Part of `npm run generate`: writes docs/tool-reference.md from the extension's tool definitions.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { evaluateTools, ROOT, TOOLS_OPTIONS } from "./bundles.mjs";

const { outputFiles } = await build(TOOLS_OPTIONS);
writeFileSync(join(ROOT, "docs/tool-reference.md"), evaluateTools(outputFiles).reference());
