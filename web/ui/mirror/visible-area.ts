// Tells CSS which part of the window a phone's keyboard leaves free. iOS does not resize the page for it.

/** Sets `--visible-top` and `--visible-height` on the root while the keyboard is up, until `signal` aborts. */
export function trackVisibleArea(signal: AbortSignal): void {
  const { style } = document.documentElement;
  const update = () => {
    const { offsetTop = 0, height = 0, scale = 0 } = window.visualViewport ?? {};
    // A pinch on the toolbar also shrinks the visual viewport.
    const isCovered = Math.abs(scale - 1) < 0.01 && height < document.documentElement.clientHeight - 1;
    const applies = isCovered && !signal.aborted;
    style.setProperty("--visible-top", applies ? `${offsetTop}px` : null);
    style.setProperty("--visible-height", applies ? `${height}px` : null);
  };
  for (const type of ["resize", "scroll"]) window.visualViewport?.addEventListener(type, update, { signal });
  signal.addEventListener("abort", update);
  update();
}
