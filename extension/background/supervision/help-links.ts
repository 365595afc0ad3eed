// Makes a link for an agent's request, remembers which device and pop-ups belong to it, and revokes it when
// the request ends. The links survive a restart of the worker, as the requests do.
import { effect, signal, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import { sleep } from "../../../web/util/async";
import { errorMessage } from "../../../web/util/errors";
import type { Approvals, PendingQuestion } from "../dispatch/approvals";
import { waitUntil } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "../sharing/account";
import type { Connection } from "../sharing/connection";
import type { Tabs } from "../sharing/tabs";
import { questionForViewers } from "./viewer-privacy";

/** How long a tool call waits for the server to make a link. */
const CREATE_TIMEOUT_MS = 5000;
/** How long a holder may stay after its request has ended, so that it learns how. */
const LAST_MESSAGE_MS = 2000;
/** A link follows this many open pop-ups, the newest ones. */
const MAX_POPUPS = 20;

const HelpLink = z.object({
  grantId: z.string(),
  requestId: z.string(),
  url: z.string(),
  /** The request's tab, and the open pop-ups that came from it since. The holder is shown the last. */
  tabIds: z.array(z.number()),
  /** The secret of the device that has given input, which no other can then replace. */
  device: z.optional(z.string()),
});
export type HelpLink = z.infer<typeof HelpLink>;

/** A link, or why there is none. */
export type LinkResult = { url: string } | { noUrlReason: string };

interface Dependencies {
  account: Account;
  approvals: Approvals;
  connection: Connection;
  tabs: Tabs;
}

export class HelpLinks {
  /** The links that the server is making, by request id. */
  readonly #creating = signal<Record<string, Promise<LinkResult>>>({});

  static async load(deps: Dependencies): Promise<HelpLinks> {
    return new HelpLinks(deps, await loadStored("session", "helpLinks", withDefault(z.array(HelpLink), [])));
  }

  private constructor(
    private readonly deps: Dependencies,
    readonly list: Stored<HelpLink[]>,
  ) {
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
      for (const { grantId, tabIds } of list.peek().filter((link) => link.tabIds.includes(sourceTabId)))
        this.#update(grantId, { tabIds: [...tabIds.toSpliced(1, tabIds.length - MAX_POPUPS), tabId] });
    });
    const forget = (closedId: number) => {
      for (const { grantId, tabIds } of list.peek().filter((link) => link.tabIds.includes(closedId)))
        this.#update(grantId, { tabIds: tabIds.filter((id) => id !== closedId) });
    };
    chrome.tabs.onRemoved.addListener(forget);
    // Tabs may have closed while the worker was stopped.
    for (const id of list.peek().flatMap(({ tabIds }) => tabIds)) chrome.tabs.get(id).catch(() => forget(id));
    this.#revokeEnded();
  }

  /** Gives the link to an open request, and makes it if there is none yet. It never rejects. */
  async linkTo(request: PendingQuestion): Promise<LinkResult> {
    const { account, tabs } = this.deps;
    const known = this.list.peek().find(({ requestId }) => requestId === request.id);
    if (known) return { url: known.url };
    const { pairing, grants = [] } = account.registration.peek() ?? {};
    if (!pairing && grants.every(({ scope }) => scope === "help"))
      return { noUrlReason: "This browser is paired with no device, so its owner is asked on its screen." };
    if (!questionForViewers(request, tabs.rules.peek()))
      return { noUrlReason: "The owner does not share that site, and is asked on the browser's screen." };
    const creating = this.#creating.peek()[request.id] ?? this.#create(request);
    const tooLate = sleep(CREATE_TIMEOUT_MS).then(() => failure("The server did not answer in time."));
    return Promise.race([creating, tooLate]);
  }

  /** Gives a link to one device for good. */
  claim(grantId: string, device: string): void {
    this.#update(grantId, { device });
  }

  #create({ id: requestId, caller, tabId, expiresAt }: PendingQuestion): Promise<LinkResult> {
    const name = `Link for ${caller?.name ?? "an agent"}`;
    // A remote agent gets its link through the relay, which would read a key in it.
    const isPlain = caller?.kind === "remote";
    const creating = this.deps.account
      .createHelpLink(name, Math.max(1, Math.floor((expiresAt - Date.now()) / 1000)), isPlain)
      .then(async ({ id: grantId, url }) => {
        const tabIds = tabId === undefined ? [] : [tabId];
        await this.list.save([...this.list.peek(), { grantId, requestId, url, tabIds }]);
        return { url };
      })
      .catch((error: unknown) => failure(errorMessage(error)))
      .finally(() => {
        const { [requestId]: _, ...others } = this.#creating.peek();
        this.#creating.value = others;
      });
    this.#creating.value = { ...this.#creating.peek(), [requestId]: creating };
    return creating;
  }

  /** Forgets the links of ended requests, and revokes every help grant that is not a link's. */
  #revokeEnded(): void {
    const { account, approvals, connection } = this.deps;
    effect(() => {
      const ids = approvals.pending.value.map(({ id }) => id);
      const open = this.list.value.filter(({ requestId }) => ids.includes(requestId));
      if (open.length < this.list.value.length) void this.list.save(open);
    });
    const revoking = new Set<string>();
    const revoke = async (id: string) => {
      revoking.add(id);
      const hasLeft = () => !connection.watchers.value.some(({ grantId }) => grantId === id);
      await waitUntil(hasLeft, AbortSignal.timeout(LAST_MESSAGE_MS));
      await account.revoke(id).catch((error) => console.info("FSB could not revoke a help link:", error));
      revoking.delete(id);
    };
    effect(() => {
      // A new grant is listed a moment before its link is.
      if (Object.keys(this.#creating.value).length > 0) return;
      const kept = this.list.value.map(({ grantId }) => grantId);
      for (const { id, scope } of account.registration.value?.grants ?? [])
        if (scope === "help" && !kept.includes(id) && !revoking.has(id)) untracked(() => revoke(id));
    });
  }

  #update(grantId: string, change: Partial<HelpLink>): void {
    void this.list.save(
      this.list.peek().map((one) => (one.grantId === grantId ? { ...one, ...change } : one)),
    );
  }
}

const failure = (cause: string): LinkResult => ({
  noUrlReason: `No link could be made. ${cause} The request stands, and the owner is asked on the browser's screen.`,
});
