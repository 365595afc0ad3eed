// The content script for automation, which runs the service worker's calls. It is injected at the first call.

import type { PrivacyOptions } from "../../web/mirror/capture/privacy";
import { errorMessage } from "../../web/util/errors";
import { announceDownloadLinks } from "../content/automation/actions/download-links";
import { setPrivacy } from "../content/automation/elements/privacy";
import { METHODS, type Methods } from "../content/automation/methods";
import type { ToolError } from "../shared/errors";

interface MethodCall {
  method: keyof Methods;
  args: unknown[];
  privacy?: PrivacyOptions;
}

const world = globalThis as { fsbAnswering?: boolean };
if (!world.fsbAnswering) {
  world.fsbAnswering = true;
  announceDownloadLinks();
  chrome.runtime.onMessage.addListener(({ method, args, privacy }: MethodCall, _, reply) => {
    if (privacy) setPrivacy(privacy);
    // A message is JSON, in which an omitted argument becomes null.
    const values = args.map((one) => one ?? undefined);
    const run = async () => Reflect.apply(METHODS[method], undefined, values);
    run().then(
      (value) => reply({ value }),
      (error: Partial<ToolError>) =>
        reply({ error: errorMessage(error), code: error.code, details: error.details }),
    );
    return true;
  });
}
