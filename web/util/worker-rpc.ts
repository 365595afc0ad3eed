// Calls a function in a web worker, with a time limit: some texts keep a parser busy for minutes.
import { serialQueue } from "./async";
import { errorMessage } from "./errors";

const MAX_LOAD_SECONDS = 60;
const MAX_RUN_SECONDS = 10;

type WorkerFunction = (...args: never[]) => unknown;
type WorkerMessage = "started" | { value?: unknown; error?: string };

/** Runs `handler` for each call from the page. A worker's script calls this once. */
export function serve(handler: WorkerFunction): void {
  const post = (message: WorkerMessage) => postMessage(message);
  addEventListener("message", async ({ data }: MessageEvent<never[]>) => {
    post("started");
    try {
      post({ value: await handler(...data) });
    } catch (error) {
      post({ error: errorMessage(error) });
    }
  });
}

/** Returns a caller of `web/tasks/workers/<name>.ts`, which starts on first use and runs calls in turn. */
export function inWorker<Served extends WorkerFunction>(
  name: string,
): (...args: Parameters<Served>) => Promise<Awaited<ReturnType<Served>>> {
  let worker: Worker | undefined;
  const inOrder = serialQueue();
  const send = (args: unknown[]) =>
    new Promise((resolve, reject) => {
      const fail = (reason: string) => {
        clearTimeout(timer);
        worker?.terminate();
        worker = undefined;
        reject(new Error(reason));
      };
      const folder = location.protocol === "chrome-extension:" ? "" : "/assets";
      worker ??= new Worker(`${folder}/${name}-worker.js`);
      const onLoadFailure = () => fail("The script for it did not load.");
      const onTimeout = () => fail(`It took more than ${MAX_RUN_SECONDS} seconds.`);
      let timer = setTimeout(onLoadFailure, MAX_LOAD_SECONDS * 1000);
      worker.onerror = onLoadFailure;
      worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
        clearTimeout(timer);
        if (data === "started") timer = setTimeout(onTimeout, MAX_RUN_SECONDS * 1000);
        else if (data.error === undefined) resolve(data.value);
        else reject(new Error(data.error));
      };
      worker.postMessage(args);
    });
  return (...args) => inOrder(() => send(args)) as Promise<Awaited<ReturnType<Served>>>;
}
