// Records one tab's requests while the owner wants it to, and drafts recipes from them for review.
import type { Protocol } from "devtools-protocol";
import * as z from "zod/mini";
import type { RequestAuth } from "../../../shared/page-request";
import { keepWorkerAlive } from "../../platform/alarms";
import { callContentScript } from "../../platform/content-rpc";
import { Debuggee } from "../../platform/debuggee";
import { isMirrorRequest } from "../../platform/mirror-requests";
import { listen } from "../../platform/scoped";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { originOfTab } from "./callable";
import { sensitivityOf } from "./origins";
import { Recipe } from "./recipe";
import { mergeRecipes, RecipeInferrer, tryParseJson } from "./traffic";

const LEARNING_MINUTES = 15;
const MAX_DRAFTS = 200;
const MAX_OPEN_REQUESTS = 200;
const MAX_BODY_BYTES = 1_000_000;

const DraftRecipes = z.object({
  origin: z.string(),
  recipes: z.array(Recipe),
  skipped: z.number(),
  endsAt: z.number(),
});
type DraftRecipes = z.infer<typeof DraftRecipes>;

/** A request that has not ended, with its response's status and type once they have come. */
type OpenRequest = Protocol.Network.Request & Partial<Pick<Protocol.Network.Response, "status" | "mimeType">>;

/** Works out how a request was authenticated, and where the page keeps its token. */
async function inferAuth(tabId: number, headers: Protocol.Network.Headers): Promise<RequestAuth> {
  const entries = Object.entries(headers);
  const [header, value] =
    entries.find(([name]) => /^authorization$/i.test(name)) ??
    entries.find(([name]) => /[cx]srf|verification-?token/i.test(name)) ??
    [];
  if (!header || !value) return { authStrategy: "same-origin-cookie" };
  const token = value.replace(/^Bearer /i, "");
  const auth = await callContentScript({ tabId, frameId: 0 }, "locateToken", header, token);
  if (!auth) throw new Error("Its token is not where a recipe can read it.");
  return auth;
}

export class Learner {
  #controller: AbortController | undefined;

  static async load(): Promise<Learner> {
    const parse = withDefault(z.nullable(DraftRecipes), null);
    return new Learner(await loadStored("session", "draftRecipes", parse));
  }

  private constructor(readonly draft: Stored<DraftRecipes | null>) {}

  get isListening(): boolean {
    return this.#controller?.signal.aborted === false;
  }

  /** Starts recording a tab. `origin` is the one that the owner saw when they chose the tab. */
  async learn(tabId: number, origin: string, isConfirmed: boolean): Promise<void> {
    if ((await originOfTab(tabId)) !== origin) throw new Error(`That tab is no longer on ${origin}.`);
    const sensitivity = sensitivityOf(origin);
    if (sensitivity === "denied")
      throw new Error("That site holds passwords or accounts, so FSB does not learn from it.");
    if (sensitivity === "sensitive" && !isConfirmed)
      throw new Error("That site is sensitive. Confirm that you want this.");
    if (this.isListening || this.draft.peek()) throw new Error("First keep or discard what was learned.");
    const controller = new AbortController();
    const end = () => controller.abort();
    this.#controller = controller;
    const timer = setTimeout(end, LEARNING_MINUTES * 60_000);
    controller.signal.addEventListener("abort", () => {
      clearTimeout(timer);
      notifyUi();
    });
    keepWorkerAlive(controller.signal);
    listen(chrome.tabs.onRemoved, (closed) => closed === tabId && end(), controller.signal);
    const debuggee = new Debuggee(tabId, { onCancelled: end }, controller.signal);
    this.#recordRequests(tabId, origin, debuggee, controller.signal);
    try {
      if (!(await debuggee.attach())) throw new Error("Chrome does not let FSB listen to that tab.");
      await debuggee.call("Network.enable", {
        maxPostDataSize: MAX_BODY_BYTES,
        maxTotalBufferSize: 10 * MAX_BODY_BYTES,
      });
    } catch (error) {
      end();
      throw error;
    }
    await this.#save({ origin, recipes: [], skipped: 0, endsAt: Date.now() + LEARNING_MINUTES * 60_000 });
  }

  stopLearning(): void {
    this.#controller?.abort();
  }

  async discard(): Promise<void> {
    this.stopLearning();
    await this.#save(null);
  }

  async #save(draft: DraftRecipes | null): Promise<void> {
    await this.draft.save(draft);
    notifyUi();
  }

  #recordRequests(tabId: number, origin: string, debuggee: Debuggee, signal: AbortSignal): void {
    const inferrer = new RecipeInferrer();
    const openRequests = new Map<string, OpenRequest>();
    const inferRecipe = async (requestId: string, request: OpenRequest) => {
      const { method, url, headers, postData, hasPostData, mimeType } = request;
      if (hasPostData && !postData) throw new Error("Its body is a file, or is too large.");
      const reading = debuggee.call("Network.getResponseBody", { requestId });
      const { body } = await reading.catch(() => ({ body: "" }));
      const header = (name: string) =>
        Object.entries(headers).findLast(([key]) => key.toLowerCase() === name)?.[1];
      return inferrer.infer({
        method,
        url,
        contentType: header("content-type") ?? "",
        body: postData ?? "",
        responseJson:
          mimeType?.includes("json") && body.length <= MAX_BODY_BYTES ? tryParseJson(body) : undefined,
        auth: await inferAuth(tabId, headers),
        hasRequestedWith: header("x-requested-with") === "XMLHttpRequest",
      });
    };
    const finish = async ({ requestId }: { requestId: string }) => {
      const request = openRequests.get(requestId);
      openRequests.delete(requestId);
      const { status = 0, mimeType = "", method } = request ?? {};
      if (!request || status < 200 || (status >= 300 && status !== 304)) return;
      if (method === "GET" && !mimeType.includes("json")) return;
      const recipe = await inferRecipe(requestId, request).catch(() => undefined);
      const draft = this.draft.peek();
      if (!draft || signal.aborted) return;
      const byId = new Map(draft.recipes.map((one) => [one.id, one]));
      if (recipe) byId.set(recipe.id, mergeRecipes(byId.get(recipe.id), recipe));
      if (recipe && byId.size <= MAX_DRAFTS) await this.#save({ ...draft, recipes: [...byId.values()] });
      else await this.#save({ ...draft, skipped: draft.skipped + 1 });
    };
    debuggee.on("Network.requestWillBeSent", (event) => {
      const { requestId, type, request } = event;
      if (isMirrorRequest(event)) return;
      // A redirect comes under the same id, and may lead elsewhere.
      openRequests.delete(requestId);
      if ((type === "XHR" || type === "Fetch") && request.url.startsWith(`${origin}/`))
        openRequests.set(requestId, request);
      if (openRequests.size > MAX_OPEN_REQUESTS)
        openRequests.delete(openRequests.keys().next().value as string);
    });
    debuggee.on("Network.responseReceived", ({ requestId, response: { status, mimeType } }) => {
      Object.assign(openRequests.get(requestId) ?? {}, { status, mimeType });
      // A page need not read the answer to a write, and Chrome then reports no end.
      if (openRequests.get(requestId)?.method !== "GET") void finish({ requestId });
    });
    debuggee.on("Network.loadingFinished", finish);
    debuggee.on("Network.loadingFailed", finish);
  }
}
