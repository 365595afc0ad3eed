// Listens to one tab's requests while the owner wants it to, and drafts recipes for their review.
import type { Protocol } from "devtools-protocol";
import * as z from "zod/mini";
import type { Auth } from "../../../shared/page-request";
import { keepWorkerAlive } from "../../platform/alarms";
import { callContentScript } from "../../platform/content-rpc";
import { Debuggee } from "../../platform/debuggee";
import { listen } from "../../platform/scoped";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { originOfTab } from "./invoke";
import { standingOf } from "./origins";
import { Recipe } from "./recipe";
import { jsonOf, merged, Traffic } from "./traffic";

const LEARNING_MINUTES = 15;
const MAX_DRAFTS = 200;
const MAX_OPEN_REQUESTS = 200;
const MAX_BODY_BYTES = 1_000_000;

const Draft = z.object({
  origin: z.string(),
  recipes: z.array(Recipe),
  skipped: z.number(),
  endsAt: z.number(),
});
type Draft = z.infer<typeof Draft>;

/** A request that has not ended, with its response's status and type once they have come. */
type OpenRequest = Protocol.Network.Request & Partial<Pick<Protocol.Network.Response, "status" | "mimeType">>;

async function authOf(tabId: number, headers: Protocol.Network.Headers): Promise<Auth> {
  const entries = Object.entries(headers);
  const [header, value] =
    entries.find(([name]) => /^authorization$/i.test(name)) ??
    entries.find(([name]) => /[cx]srf|verification-?token/i.test(name)) ??
    [];
  if (!header || !value) return { authStrategy: "same-origin-cookie" };
  const auth = await callContentScript(
    { tabId, frameId: 0 },
    "locateToken",
    header,
    value.replace(/^Bearer /i, ""),
  );
  if (!auth) throw new Error("Its token is not where a recipe can read it.");
  return auth;
}

export class Learner {
  #life: AbortController | undefined;

  static async load(): Promise<Learner> {
    return new Learner(await loadStored("session", "draftRecipes", withDefault(z.nullable(Draft), null)));
  }

  private constructor(readonly draft: Stored<Draft | null>) {}

  get isListening(): boolean {
    return this.#life?.signal.aborted === false;
  }

  /** `origin` is the one that the owner saw when they chose the tab. */
  async start(tabId: number, origin: string, isConfirmed: boolean): Promise<void> {
    if ((await originOfTab(tabId)) !== origin) throw new Error(`That tab is no longer on ${origin}.`);
    const standing = standingOf(origin);
    if (standing === "denied")
      throw new Error("That site holds passwords or accounts, so FSB does not learn from it.");
    if (standing === "sensitive" && !isConfirmed)
      throw new Error("That site is sensitive. Confirm that you want this.");
    if (this.isListening || this.draft.peek()) throw new Error("First keep or discard what was learned.");
    const life = new AbortController();
    const end = () => life.abort();
    this.#life = life;
    const timer = setTimeout(end, LEARNING_MINUTES * 60_000);
    life.signal.addEventListener("abort", () => {
      clearTimeout(timer);
      notifyUi();
    });
    keepWorkerAlive(life.signal);
    listen(chrome.tabs.onRemoved, (closed) => closed === tabId && end(), life.signal);
    const debuggee = new Debuggee(tabId, { onCancelled: end }, life.signal);
    this.#hear(tabId, origin, debuggee, life.signal);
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

  stop(): void {
    this.#life?.abort();
  }

  async discard(): Promise<void> {
    this.stop();
    await this.#save(null);
  }

  async #save(draft: Draft | null): Promise<void> {
    await this.draft.save(draft);
    notifyUi();
  }

  #hear(tabId: number, origin: string, debuggee: Debuggee, life: AbortSignal): void {
    const [traffic, open] = [new Traffic(), new Map<string, OpenRequest>()];
    const describe = async (
      requestId: string,
      { method, url, headers, postData, hasPostData, mimeType }: OpenRequest,
    ) => {
      if (hasPostData && !postData) throw new Error("Its body is a file, or is too large.");
      const reading = debuggee.call("Network.getResponseBody", { requestId });
      const { body } = await reading.catch(() => ({ body: "" }));
      const named = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
      return traffic.recipeOf({
        ...{ method, url, contentType: named.get("content-type") ?? "", body: postData ?? "" },
        answer: mimeType?.includes("json") && body.length <= MAX_BODY_BYTES ? jsonOf(body) : undefined,
        auth: await authOf(tabId, headers),
        isMarked: named.get("x-requested-with") === "XMLHttpRequest",
      });
    };
    const finish = async ({ requestId }: { requestId: string }) => {
      const request = open.get(requestId);
      open.delete(requestId);
      const { status = 0, mimeType = "", method } = request ?? {};
      if (!request || status < 200 || (status >= 300 && status !== 304)) return;
      if (method === "GET" && !mimeType.includes("json")) return;
      const recipe = await describe(requestId, request).catch(() => undefined);
      const draft = this.draft.peek();
      if (!draft || life.aborted) return;
      const byId = new Map(draft.recipes.map((one) => [one.id, one]));
      if (recipe) byId.set(recipe.id, merged(byId.get(recipe.id), recipe));
      const isKept = recipe && byId.size <= MAX_DRAFTS;
      await this.#save(
        isKept ? { ...draft, recipes: [...byId.values()] } : { ...draft, skipped: draft.skipped + 1 },
      );
    };
    debuggee.on("Network.requestWillBeSent", ({ requestId, type, request }) => {
      // A redirect comes under the same id, and may lead elsewhere.
      open.delete(requestId);
      if ((type === "XHR" || type === "Fetch") && request.url.startsWith(`${origin}/`))
        open.set(requestId, request);
      if (open.size > MAX_OPEN_REQUESTS) open.delete(open.keys().next().value as string);
    });
    debuggee.on("Network.responseReceived", ({ requestId, response }) => {
      Object.assign(open.get(requestId) ?? {}, { status: response.status, mimeType: response.mimeType });
      // A page need not read the answer to a write, and Chrome then reports no end.
      if (open.get(requestId)?.method !== "GET") void finish({ requestId });
    });
    debuggee.on("Network.loadingFinished", finish);
    debuggee.on("Network.loadingFailed", finish);
  }
}
