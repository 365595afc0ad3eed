// Keeps Chrome's context menu closed: it opens on the owner's screen, where no viewer or tool can close it.

const SUPPRESS_MS = 1000;

/** Cancels the default action of the window's next right click, if it comes soon. */
export function suppressContextMenu(view: Window): void {
  view.addEventListener("contextmenu", (event) => event.preventDefault(), {
    once: true,
    signal: AbortSignal.timeout(SUPPRESS_MS),
  });
}
