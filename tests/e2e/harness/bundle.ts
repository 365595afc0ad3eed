// Bundles a test page's script with the npm packages that it imports.
import { buildSync } from "esbuild";

export const bundleScript = (contents: string): string =>
  buildSync({
    stdin: { contents, resolveDir: ".", loader: "jsx" },
    jsx: "automatic",
    tsconfigRaw: {},
    define: { global: "window", "process.env.NODE_ENV": '"production"' },
    bundle: true,
    write: false,
  }).outputFiles[0].text;
