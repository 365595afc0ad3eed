// Injected into the page's own world; see web/mirror/capture/hooks.ts.
import { offerHooks } from "../../web/mirror/capture/hooks";

offerHooks(window);
