// The script that is injected into the page's own world, to report changes that the DOM does not show.
import { listenForHookControl } from "../../web/mirror/capture/hooks";

listenForHookControl(window);
