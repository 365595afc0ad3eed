// Bundles the rules for risky steps, so that they can be run on a plain page without the extension.
import { buildSync } from "esbuild";

/** Bundles a module whose imports start at `root`. In the page, its exports are `window.detector`. */
export const bundleDetector = (contents: string, root = process.cwd()): string =>
  buildSync({
    stdin: { contents, resolveDir: root },
    nodePaths: ["node_modules"],
    bundle: true,
    write: false,
    globalName: "bundled",
    // A plain page can reach only open shadow roots.
    banner: { js: "var chrome = { dom: { openOrClosedShadowRoot: (element) => element.shadowRoot } };" },
    footer: { js: "window.detector = bundled;" },
  }).outputFiles[0].text;

/** `atPoint` and `forKey` give the lines of the question that a click or a key would cause, or undefined. */
export const DETECTOR = `
  import { intentAt, intentOfKey } from "./extension/content/automation/risk/intent";
  import { questionForIntent } from "./extension/background/features/browser-tools/risk";
  export { detectBlockers } from "./extension/content/automation/reading/page-facts";
  export { setPrivacy } from "./extension/content/automation/elements/privacy";
  const linesOf = (intent) => intent && Object.values(questionForIntent(intent)).flat();
  export const atPoint = (point) => linesOf(intentAt(point, false));
  export const forKey = (key, hasModifier) => linesOf(intentOfKey(key, hasModifier, false));`;
