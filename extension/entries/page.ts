// The content script that answers the worker's questions. It is injected at the first one.

import type { PrivacyOptions } from "../../web/mirror/capture/privacy";
import { errorMessage } from "../../web/util/errors";
import { setPrivacy } from "../content/automation/describe-element";
import { METHODS, type Methods } from "../content/automation/methods";
import type { ToolError } from "../shared/errors";

interface Question {
  method: keyof Methods;
  args: unknown[];
  privacy?: PrivacyOptions;
}

const world = globalThis as { fsbAnswering?: boolean };
if (!world.fsbAnswering) {
  world.fsbAnswering = true;
  chrome.runtime.onMessage.addListener(({ method, args, privacy }: Question, _, reply) => {
    if (privacy) setPrivacy(privacy);
    const run = async () =>
      Reflect.apply(
        METHODS[method],
        undefined,
        args.map((one) => one ?? undefined),
      );
    run().then(
      (value) => reply({ value }),
      (error: Partial<ToolError>) =>
        reply({ error: errorMessage(error), code: error.code, details: error.details }),
    );
    return true;
  });
}
