// What a slug stands for, a recipe or a page's tool, in the one form that the invoker checks and calls.
import { hashJson } from "../../../shared/canonical-json";
import { hasCode, ToolError } from "../../../shared/errors";
import type { PageRequest } from "../../../shared/page-request";
import { redactBody, redactText } from "../../../shared/redact";
import { originOf } from "../../../shared/sites";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { Context, Result } from "../../dispatch/tool";
import { callContentScript } from "../../platform/content-rpc";
import { type Catalogue, type CatalogueEntry, loginWarning } from "./catalogue";
import { describePart } from "./multipart";
import { consentError } from "./origins";
import { isSignedBy } from "./pack";
import {
  listPageTools,
  PAGE_TOOL_METHOD,
  type PageToolEntry,
  readOutcome,
  runPageTool,
  sideEffectOfTool,
  tabOfSlug,
} from "./page-tools";
import { type SideEffect, sideEffectOf } from "./recipe";
import { buildRequest, REPLY_MARGIN_MS, REQUEST_TIMEOUT_MS, readResponse, validateParams } from "./request";
import { type JsonObject, sanitizeText } from "./schema";
import type { Trust } from "./trust";

const EFFECT_WORDS = { read: "read from", write: "change something on", destructive: "delete something on" };

export interface CapabilityCall {
  slug: string;
  params?: JsonObject;
  tab_id?: number;
}

export interface Callable {
  slug: string;
  origin: string;
  method: string;
  sideEffectClass: SideEffect;
  /** The most that it must be taken to do, which decides whether the owner is asked. */
  worstEffect: SideEffect;
  /** What the owner is asked to let the caller do, in the words that come before the site's name. */
  action: string;
  /** Throws unless the site rules and the owner's decisions allow it now. */
  requireAllowed(): Promise<void>;
  /** Checks the arguments, and finds the tab. */
  prepare(): Promise<PreparedCall>;
}

export interface PreparedCall {
  page: TabHandle;
  /** A hash that a repeat of the call has too. */
  key: string;
  /** Formats the call for the owner's approval, without secrets. */
  describe(): string;
  /** Resolves once the page has answered, to a function that turns the answer into a result or throws. */
  send(): Promise<() => Promise<Result> | Result>;
}

export async function originOfTab(tabId: number | undefined): Promise<string | undefined> {
  const tab = tabId === undefined ? undefined : await chrome.tabs.get(tabId).catch(() => undefined);
  return tab?.url?.startsWith("http") ? originOf(tab.url) : undefined;
}

export const originMismatch = (origin: string): ToolError =>
  new ToolError("RECIPE_ORIGIN_MISMATCH", `This recipe runs in a tab of yours on ${origin}.`, {
    origin,
    next: "Call open_tab or navigate with that origin, then call again.",
  });

/** Opens the requested tab, or else any of the caller's, if it is on `origin`. */
export async function openTabOnOrigin(
  origin: string,
  requested: number | undefined,
  { agents, caller, open }: Context,
): Promise<TabHandle | undefined> {
  const { tabs = [], selected } = agents.get(caller.id) ?? {};
  const candidates =
    requested === undefined
      ? tabs.toSorted((a, b) => Number(b === selected) - Number(a === selected))
      : [agents.resolveTab(caller.id, requested)];
  for (const tabId of candidates) if ((await originOfTab(tabId)) === origin) return open("page", tabId);
  return undefined;
}

function describeRequest({ method, origin, path, headers, body = "", parts = [] }: PageRequest): string {
  const customHeaders = Object.entries(headers).filter(([name]) => !/^(accept|content-type)$/.test(name));
  const lines = [`${method} ${origin}${path}`, ...customHeaders.map((header) => header.join(": "))];
  return [...lines.map(redactText), ...parts.map(describePart), redactBody(body)].join("\n").trim();
}

async function findRecipe(slug: string, catalogue: Catalogue): Promise<CatalogueEntry> {
  const entries = await catalogue.entries();
  const entry = entries.get(slug) ?? entries.get(slug.toLowerCase());
  if (entry) return entry;
  throw new ToolError("RECIPE_NOT_FOUND", `There is no capability “${sanitizeText(slug, 160)}”.`, {
    next: "Use a slug from search_capabilities.",
  });
}

function recipeCallable(
  entry: CatalogueEntry,
  call: CapabilityCall,
  context: Context,
  catalogue: Catalogue,
  trust: Trust,
): Callable {
  const { recipe, slug, service, serviceId } = entry;
  const { origin, method } = recipe;
  const effect = sideEffectOf(recipe);
  const send = async (page: TabHandle, request: PageRequest) => {
    const frame = { tabId: page.tabId, frameId: 0, timeoutMs: REQUEST_TIMEOUT_MS + REPLY_MARGIN_MS };
    const apiToken = await catalogue.apiToken(serviceId);
    page.signal.throwIfAborted();
    const login = { apiToken, sendsUsualCsrf: service.source === "discovered" };
    const response = await callContentScript(
      frame,
      "sendRequest",
      { ...request, ...login },
      REQUEST_TIMEOUT_MS,
    );
    // After a redirect, the refusal may be of the page that follows a write which worked.
    if (response.status >= 400 && response.status < 500 && !response.isRedirected) page.hasInput = false;
    const warning = loginWarning(service);
    return async () => {
      try {
        const result = readResponse(recipe, response, apiToken !== undefined);
        await catalogue.recordOutcome(entry, true);
        return { ...result, warning };
      } catch (error) {
        if (hasCode(error, "RECIPE_EXPIRED")) await catalogue.recordOutcome(entry, false);
        if (hasCode(error, "RECIPE_HTTP_4XX", "RECIPE_LOGGED_OUT")) error.details.warning = warning;
        throw error;
      }
    };
  };
  return {
    ...{ slug, origin, method, sideEffectClass: effect, worstEffect: effect, action: EFFECT_WORDS[effect] },
    async requireAllowed() {
      const current = await findRecipe(slug, catalogue);
      context.policy().requireUrl(origin);
      // Another service may have taken the id of one that was removed, and has a token of its own.
      if (current.recipe.origin !== origin) throw originMismatch(current.recipe.origin);
      const blockReason = await trust.blockReason(current);
      if (blockReason) throw blockReason;
      const { signed, service } = current;
      if (service.source === "pack" && !(signed && (await isSignedBy(signed, service.publicKey ?? ""))))
        throw new ToolError("RECIPE_SIGNATURE_INVALID", "This recipe is not what its author signed.", {
          next: "The owner can install its pack again.",
        });
    },
    async prepare() {
      const request = buildRequest(recipe, call.params ?? {});
      const page = await openTabOnOrigin(origin, call.tab_id, context);
      if (!page) throw originMismatch(origin);
      const describe = () => describeRequest(request);
      return { page, key: hashJson(request), describe, send: () => send(page, request) };
    },
  };
}

function pageToolCallable(
  { slug, tool, recipe }: PageToolEntry,
  call: CapabilityCall,
  context: Context,
  page: TabHandle,
  trust: Trust,
): Callable {
  const { origin, name, annotations } = tool;
  const sideEffectClass = sideEffectOfTool(tool);
  return {
    ...{ slug, origin, method: PAGE_TOOL_METHOD, sideEffectClass, action: "run a tool of" },
    // Nothing shows whether a tool deletes, so only one that claims to read can count as a plain write.
    worstEffect: annotations?.readOnlyHint ? sideEffectClass : "destructive",
    async requireAllowed() {
      context.policy().requireUrl(origin);
      const refusal = consentError(origin, await trust.consentOf(origin), sideEffectClass);
      if (refusal) throw refusal;
    },
    async prepare() {
      const input = Object.fromEntries(validateParams(recipe, call.params ?? {}));
      const claim = annotations?.readOnlyHint
        ? "\nThe page says that it only reads. That cannot be checked."
        : "";
      return {
        page,
        key: hashJson([origin, name, input]),
        describe: () => `${name} ${redactBody(JSON.stringify(input))}${claim}`,
        async send() {
          const outcome = await runPageTool(page, tool, input);
          return () => readOutcome(outcome);
        },
      };
    },
  };
}

/** Finds what a call's slug stands for. Throws RECIPE_NOT_FOUND if there is nothing. */
export async function findCallable(
  call: CapabilityCall,
  context: Context,
  catalogue: Catalogue,
  trust: Trust,
): Promise<Callable> {
  const tabId = tabOfSlug(call.slug);
  if (!tabId) return recipeCallable(await findRecipe(call.slug, catalogue), call, context, catalogue, trust);
  const page = await context.open("page", call.tab_id ?? tabId);
  const entry = (await listPageTools(page)).find(({ slug }) => slug === call.slug);
  if (entry) return pageToolCallable(entry, call, context, page, trust);
  throw new ToolError(
    "RECIPE_NOT_FOUND",
    "The tab's page is not the one that had this tool, or has changed it.",
    {
      next: "Call search_capabilities again.",
    },
  );
}
