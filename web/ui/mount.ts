// Starts a page's interface.
import { type ComponentChild, render } from "preact";

/** Renders into the `#app` element that every scripted template has. */
export function mount(app: ComponentChild): void {
  const root = document.getElementById("app");
  if (!root) throw new Error("The page has no #app element");
  render(app, root);
}
