// The content script that answers the worker's questions. It is injected at the first one.
import { errorMessage } from "../../web/api";
import { METHODS, type Methods } from "../page/methods";

const world = globalThis as { fsbAnswering?: boolean };
if (!world.fsbAnswering) {
  world.fsbAnswering = true;
  chrome.runtime.onMessage.addListener(
    ({ method, args }: { method: keyof Methods; args: unknown[] }, _, reply) => {
      const run = async () =>
        Reflect.apply(
          METHODS[method],
          undefined,
          args.map((one) => one ?? undefined),
        );
      run().then(
        (value) => reply({ value }),
        (error: unknown) => reply({ error: errorMessage(error), code: (error as { code?: unknown }).code }),
      );
      return true;
    },
  );
}
