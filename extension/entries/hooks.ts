// Injected into the page's own world; see web/mirror/capture/hooks.ts.
import { listenForHookControl } from "../../web/mirror/capture/hooks";

listenForHookControl(window);
