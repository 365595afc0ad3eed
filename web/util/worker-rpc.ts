// Runs a function in a worker, which can be stopped: some texts keep a parser busy for minutes.
import { errorMessage } from "./errors";

const LOAD_SECONDS = 60;
const WORK_SECONDS = 10;

type Job = (...args: never[]) => unknown;
type Word = "started" | { value?: unknown; error?: string };

/** The worker's end. */
export function serve(job: Job): void {
  const say = (word: Word) => postMessage(word);
  addEventListener("message", async ({ data }: MessageEvent<never[]>) => {
    say("started");
    try {
      say({ value: await job(...data) });
    } catch (error) {
      say({ error: errorMessage(error) });
    }
  });
}

/** The page's end, for a file in `workers/`. It is loaded at the first call, and calls take turns. */
export function inWorker<Served extends Job>(
  name: string,
): (...args: Parameters<Served>) => Promise<Awaited<ReturnType<Served>>> {
  let worker: Worker | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  const send = (args: unknown[]) =>
    new Promise((resolve, reject) => {
      const giveUp = (why: string) => {
        clearTimeout(timer);
        worker?.terminate();
        worker = undefined;
        reject(new Error(why));
      };
      worker ??= new Worker(
        `${location.protocol === "chrome-extension:" ? "" : "/assets"}/${name}-worker.js`,
      );
      const unloaded = () => giveUp("The script for it did not load.");
      let timer = setTimeout(unloaded, LOAD_SECONDS * 1000);
      worker.onerror = unloaded;
      worker.onmessage = ({ data }: MessageEvent<Word>) => {
        clearTimeout(timer);
        if (data === "started")
          timer = setTimeout(() => giveUp(`It took more than ${WORK_SECONDS} seconds.`), WORK_SECONDS * 1000);
        else if (data.error === undefined) resolve(data.value);
        else reject(new Error(data.error));
      };
      worker.postMessage(args);
    });
  return (...args) => {
    const next = () => send(args);
    queue = queue.then(next, next);
    return queue as Promise<Awaited<ReturnType<Served>>>;
  };
}
