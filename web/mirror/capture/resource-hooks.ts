// The hooks for images and fonts. They run in the page's own world.
import { attempt } from "../../util/attempt";
import { FONT_EVENT, type FontSource, IMAGE_EVENT } from "./hook-events";

/** Installs the hooks in a window, and returns a function that removes them. */
export function installResourceHooks(realm: Window & typeof globalThis): () => void {
  const { document, FontFace } = realm;
  const controller = new AbortController();
  const { signal } = controller;

  const setSource = (event: Event) => {
    // An event cannot name a node in a shadow root, and names its host instead.
    const target = (event as FocusEvent).relatedTarget as Element;
    const image = (target.shadowRoot?.lastChild ?? target) as HTMLImageElement;
    image.setAttribute("src", image.alt);
  };
  document.addEventListener(IMAGE_EVENT, setSource, { signal });

  // A FontFace does not expose what it was made from.
  const proxy = new Proxy(FontFace, {
    construct(target, args, newTarget) {
      const face: FontFace = Reflect.construct(target, args, newTarget);
      const detail: FontSource = { family: face.family, source: args[1] };
      if (!signal.aborted) attempt(() => document.dispatchEvent(new CustomEvent(FONT_EVENT, { detail })));
      return face;
    },
  });
  realm.FontFace = proxy;

  return () => {
    controller.abort();
    if (realm.FontFace === proxy) realm.FontFace = FontFace;
  };
}
