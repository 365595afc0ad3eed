// The content script that answers the worker's questions. It is injected at the first one.
import { errorMessage } from "../../web/api";
import type { PrivacyOptions } from "../../web/mirror/capture/privacy";
import type { Fault } from "../fault";
import { METHODS, type Methods } from "../page/methods";
import { setPrivacy } from "../page/shown";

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
      (error: Partial<Fault>) =>
        reply({ error: errorMessage(error), code: error.code, details: error.details }),
    );
    return true;
  });
}
