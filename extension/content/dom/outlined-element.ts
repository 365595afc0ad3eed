// The element that the mirror outlines. Tools set it and the recorder reads it. They are separate bundles, so it
// is kept on the extension's own global object, which the page cannot see.
import type { Outline } from "../../../web/mirror/capture/host";

const scope = globalThis as { fsbOutline?: Outline };
scope.fsbOutline ??= new EventTarget();

export const outline: Outline = scope.fsbOutline;
