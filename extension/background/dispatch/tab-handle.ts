// One tool call's access to a tab: it finds frames and elements, sends input, and notes whether any was sent.
import type { PrivacyOptions } from "../../../web/mirror/capture/privacy";
import type { Point } from "../../../web/mirror/geometry";
import { abortable, sleep } from "../../../web/util/async";
import type { ActionPoint, AimOptions } from "../../content/automation/actions/actionability";
import type { ByFrame } from "../../content/automation/elements/frames";
import type { Methods } from "../../content/automation/methods";
import type { ElementFingerprint } from "../../shared/element-fingerprint";
import { compareRanks, isGoodRank } from "../../shared/element-rank";
import { ELEMENT_CODES, hasCode, NOT_READY_CODES, ToolError } from "../../shared/errors";
import { vaultSecrets } from "../../shared/redact";
import { CdpInput } from "../platform/cdp-input";
import { type ContentResult, callContentScript, type FrameRef } from "../platform/content-rpc";
import type { Debuggee } from "../platform/debuggee";
import type { BoundElement } from "./approval-binding";
import type { DebuggerSession } from "./debugger-sessions";
import type { SitePolicy } from "./site-policy";

/** How long an action waits for its element to be there, visible, enabled, still and on top. */
const READY_TIMEOUT_MS = 5000;
const RETRY_MS = 60;
const MAX_FRAMES = 50;
/** A hung frame must not keep the rest of the page from being read. */
const FRAME_TIMEOUT_MS = 2500;
const INPUT_TIMEOUT_MS = 8000;

export interface Frame {
  frameId: number;
  parentFrameId: number;
  url: string;
}

/** An element. `handle` is a selector that means it alone, within its frame. */
export interface ElementHandle {
  frameId: number;
  handle: string;
}

/** What the user is asked before a risky step. */
export interface RiskQuestion {
  title: string;
  /** Lines that say what the step is for. */
  facts: string[];
  /** Text to show whole and apart, such as a script. */
  quote?: string;
}

/** What a call lends to the tabs that it opens. */
export interface TabHooks {
  /** Set if the reply to a navigation is to go without the start of the new page. */
  skipsNewPage?: boolean;
  /** For a replay: gives the selector to use in place of a recorded one. */
  relocate?(page: TabHandle, selector: string): Promise<string>;
  /** Present if input that may pay, send or delete needs approval. It asks through `context.approve`. */
  approveRiskyStep?(question: RiskQuestion, element?: BoundElement): Promise<void>;
  /** Set if the model has declared the step risky, so that it needs approval whatever the page says. */
  isDeclaredRisky?: boolean;
  /** Runs just before each input to a tab, which is not sent if it throws. */
  checkBeforeInput?(tabId: number): Promise<void>;
}

export class TabHandle {
  /** Whether any input was sent. Once it is set, a failure cannot promise that nothing happened. */
  hasInput = false;
  /** Set from when the user is asked to approve an input until that input is sent. */
  isInputHeld = false;
  /** Set by a tool that put a secret into the page, so that its arguments are not kept. */
  receivedSecret = false;
  /** The texts that this call set secret fields to. */
  readonly secretTexts: string[] = [];
  /** Describes the first element that the call acted on. */
  targetInfo: ActionPoint["info"] | undefined;
  /** The elements among which the call chose, if a selector matched several. */
  ambiguity: ContentResult<"locate">["ambiguity"];
  /** Called before each input, with the frame that it is meant for. */
  onBeforeInput: (frameId: number) => Promise<void> = async () => undefined;
  /** What each selector of the call meant, so that a replay can find it again. */
  readonly fingerprints = new Map<string, ElementFingerprint>();
  /** Sends trusted input. What follows a dialog's opening is dropped. */
  readonly input: CdpInput;
  #frames: Frame[] = [];
  readonly #callId = crypto.randomUUID();
  /** The frames that may have been scrolled to reach an element. */
  readonly #scrolledFrames = new Set<number>();
  readonly #secretsSent = new Map<number, Promise<void>>();

  constructor(
    readonly tabId: number,
    readonly session: DebuggerSession,
    readonly policy: SitePolicy,
    readonly privacy: PrivacyOptions,
    readonly signal: AbortSignal,
    readonly hooks: TabHooks,
  ) {
    this.input = new CdpInput(session.debuggee, { timeoutMs: INPUT_TIMEOUT_MS, dropsDuringDialog: true });
  }

  get debuggee(): Debuggee {
    return this.session.debuggee;
  }

  requireNoDialog(): void {
    const { dialog } = this.debuggee;
    if (dialog)
      throw new ToolError("DIALOG_OPEN", `The page is showing a dialog (${dialog.type}).`, { dialog });
  }

  /** Calls a method of a frame's content script. Throws if the page shows a dialog, or opens one meanwhile. */
  async ask<Name extends keyof Methods>(
    frameId: number,
    method: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<ContentResult<Name>> {
    this.signal.throwIfAborted();
    this.requireNoDialog();
    const timeoutMs = frameId ? FRAME_TIMEOUT_MS : undefined;
    const frame = { tabId: this.tabId, frameId, privacy: this.privacy, timeoutMs };
    const send = async () => {
      if (vaultSecrets.list.length > 0) await this.#sendSecrets(frame, method === "takeChanges");
      this.signal.throwIfAborted();
      return { value: await callContentScript(frame, method, ...args) };
    };
    const answer = await abortable(this.signal, this.debuggee.unlessDialogOpens(send()));
    if (answer) return answer.value;
    this.requireNoDialog();
    throw new ToolError("PAGE_CHANGED", "A dialog came and went.");
  }

  /** Tells a frame which of the vault's secrets it repeats, so that it hides them before it cuts or draws them. */
  #sendSecrets(frame: FrameRef, isRefresh: boolean): Promise<void> {
    const send = async () => {
      const secrets = vaultSecrets.foundIn(await callContentScript(frame, "listTexts"));
      if (secrets.length > 0) await callContentScript(frame, "addFilledSecrets", secrets);
    };
    const sending = (isRefresh ? undefined : this.#secretsSent.get(frame.frameId)) ?? send();
    this.#secretsSent.set(frame.frameId, sending);
    sending.catch(() => this.#secretsSent.delete(frame.frameId));
    return sending;
  }

  /** Runs the call's checks and notes that input follows. Call it before anything that changes the page. */
  async beforeInput(frameId = 0): Promise<void> {
    await Promise.all([this.session.interceptChoosers(), this.onBeforeInput(frameId)]);
    await this.hooks.checkBeforeInput?.(this.tabId);
    this.signal.throwIfAborted();
    this.hasInput = true;
    this.isInputHeld = false;
  }

  /** Calls a method that changes the page. If that refuses the element or an argument, nothing was changed. */
  async mutate<Name extends keyof Methods>(
    frameId: number,
    method: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<ContentResult<Name>> {
    const hadInput = this.hasInput;
    await this.beforeInput(frameId);
    return this.ask(frameId, method, ...args).catch((error: unknown) => {
      if (hasCode(error, ...ELEMENT_CODES, "INVALID_ARGUMENTS", "INVALID_ORIGIN")) this.hasInput = hadInput;
      throw error;
    });
  }

  async requireDebugger(): Promise<void> {
    if (!(await this.debuggee.attach()))
      throw new ToolError("DEBUGGER_BLOCKED", "Chrome does not let this tab be controlled.");
  }

  /** Lists the frames that the caller may use, parents first, and has each parent learn which element shows which. */
  async frames(): Promise<Frame[]> {
    const all = (await chrome.webNavigation.getAllFrames({ tabId: this.tabId })) ?? [];
    const usable = all.filter(
      ({ documentLifecycle, errorOccurred, url }) =>
        documentLifecycle === "active" && !errorOccurred && this.policy.allows(url),
    );
    const frames: Frame[] = [
      { frameId: 0, parentFrameId: -1, url: all.find(({ frameId }) => frameId === 0)?.url ?? "" },
    ];
    for (const parent of frames) {
      const children = usable
        .filter(({ parentFrameId }) => parentFrameId === parent.frameId)
        .slice(0, MAX_FRAMES - frames.length);
      const link = async ({ frameId, parentDocumentId }: (typeof children)[number]) => {
        const [key, token] = [`${parentDocumentId} ${frameId}`, `fsb-${crypto.randomUUID()}`];
        if (!this.session.linkedFrames.has(key)) {
          // Both scripts must be in place before the token is posted.
          await Promise.all([this.ask(parent.frameId, "hasChanged"), this.ask(frameId, "hasChanged")]);
          const heard = this.ask(parent.frameId, "expectFrame", token, frameId);
          const greeted = this.ask(parent.frameId, "hasChanged").then(() =>
            this.ask(frameId, "postFrameToken", token),
          );
          if (!(await Promise.all([heard, greeted]))[0]) return false;
          this.session.linkedFrames.add(key);
        }
        const hasSelectors = this.privacy.maskSelectors.length + this.privacy.blockSelectors.length > 0;
        return !(hasSelectors && (await this.ask(parent.frameId, "isFramePrivate", frameId)));
      };
      const linked = await Promise.all(children.map((child) => link(child).catch(() => false)));
      frames.push(...children.filter((_, index) => linked[index]));
    }
    this.#frames = frames;
    return frames;
  }

  /** Reads `from` and every frame in it, the innermost first, so that each can place what its frames gave. */
  async readFrames<T>(read: (frameId: number, inner: ByFrame<T>) => Promise<T>, from = 0): Promise<T> {
    const frames = await this.frames();
    const descend = async (frameId: number): Promise<T> => {
      const children = frames.filter(({ parentFrameId }) => parentFrameId === frameId);
      const inner = await Promise.all(
        children.map(async (child) => [child.frameId, await descend(child.frameId).catch(() => undefined)]),
      );
      return read(frameId, Object.fromEntries(inner));
    };
    return descend(from);
  }

  /** Finds an element without waiting: in the top frame, or else in the others. */
  async find(selector: string, preferVisible = false): Promise<ElementHandle & ContentResult<"locate">> {
    const relocated = (await this.hooks.relocate?.(this, selector)) ?? selector;
    const found = await this.#search(relocated, preferVisible).catch((error: unknown) => {
      throw this.hooks.relocate && hasCode(error, "STALE_REF")
        ? new ToolError("ELEMENT_NOT_FOUND", "The element is not on the page any more.")
        : error;
    });
    this.fingerprints.set(selector, found.fingerprint);
    this.ambiguity = found.ambiguity ?? this.ambiguity;
    return found;
  }

  async #search(selector: string, preferVisible: boolean): Promise<ElementHandle & ContentResult<"locate">> {
    const findIn = async (frameId: number) => ({
      ...(await this.ask(frameId, "locate", selector, preferVisible)),
      frameId,
    });
    const top = await findIn(0).catch((error: unknown) => {
      if (hasCode(error, "ELEMENT_NOT_FOUND", "STALE_REF")) return error;
      throw error;
    });
    if (!(top instanceof ToolError) && (isGoodRank(top.rank) || !preferVisible)) return top;
    const inner = await Promise.all(
      (await this.frames()).slice(1).map(({ frameId }) => findIn(frameId).catch(() => undefined)),
    );
    const found = [top instanceof ToolError ? undefined : top, ...inner].filter((one) => one !== undefined);
    const [best] = preferVisible ? found.sort((a, b) => compareRanks(a.rank, b.rank)) : found;
    if (best) return best;
    throw top;
  }

  /** Repeats `attempt` while it fails because an element is not ready. */
  async retry<T>(attempt: (tries: number) => Promise<T>, timeoutMs: number = READY_TIMEOUT_MS): Promise<T> {
    const deadline = Date.now() + timeoutMs;
    for (let tries = 0; ; tries++) {
      try {
        return await attempt(tries);
      } catch (error) {
        if (!hasCode(error, ...NOT_READY_CODES) || Date.now() > deadline) throw error;
        await abortable(this.signal, sleep(Math.min(tries * 20, RETRY_MS)));
      }
    }
  }

  /** Waits for an element to be there. */
  async waitForElement(selector: string | ElementHandle): Promise<ElementHandle> {
    return typeof selector === "string" ? this.retry(() => this.find(selector, true)) : selector;
  }

  /** Converts points from a frame's viewport to the tab's. */
  async toTabPoints(frameId: number, points: Point[]): Promise<Point[]> {
    const parent = this.parentOf(frameId);
    if (parent === undefined) return points;
    return this.toTabPoints(parent, await this.ask(parent, "pointsFromFrame", frameId, points));
  }

  /** Finds the point of the tab's viewport at which an element takes input. Throws if it is not ready. */
  async findInputPoint(
    target: string | ElementHandle,
    tries: number,
    options: Pick<AimOptions, "mayBeDisabled" | "offset"> = {},
  ): Promise<ElementHandle & { aim: ActionPoint; point: Point }> {
    const { frameId, handle } = typeof target === "string" ? await this.find(target, true) : target;
    await this.#saveScrollAround(frameId);
    const aim = await this.ask(frameId, "findActionPoint", handle, {
      ...options,
      tries,
      callId: this.#callId,
    }).catch((error: unknown) => {
      // A page that redraws may replace the element between the two calls.
      throw typeof target === "string" && hasCode(error, "STALE_REF")
        ? new ToolError("ELEMENT_MOVING", "The page keeps replacing the element.")
        : error;
    });
    const throughParents = async (inner: number, point: Point): Promise<Point> => {
      const parent = this.parentOf(inner);
      if (parent === undefined) return point;
      return throughParents(parent, await this.ask(parent, "actionPointThroughFrame", inner, point));
    };
    return { frameId, handle: aim.handle, aim, point: await throughParents(frameId, aim.point) };
  }

  /** Scrolls back whatever the call scrolled to reach an element. A frame that does not answer is left as it is. */
  async restoreScroll(): Promise<void> {
    if (this.debuggee.hasDialog) return;
    const restore = (frameId: number) =>
      callContentScript(
        { tabId: this.tabId, frameId, timeoutMs: FRAME_TIMEOUT_MS },
        "restoreScroll",
        this.#callId,
      );
    await Promise.allSettled([...this.#scrolledFrames].map(restore));
  }

  async #saveScrollAround(frameId: number): Promise<void> {
    const parent = this.parentOf(frameId);
    if (parent !== undefined && !this.#scrolledFrames.has(frameId)) {
      await this.#saveScrollAround(parent);
      await this.ask(parent, "saveScrollAroundFrame", frameId, this.#callId);
    }
    this.#scrolledFrames.add(frameId);
  }

  /** Whether `frames` listed a frame when it last ran. */
  mayUseFrame(frameId: number): boolean {
    return this.#frames.some((frame) => frame.frameId === frameId);
  }

  parentOf(frameId: number): number | undefined {
    if (frameId === 0) return undefined;
    return this.#frames.find((frame) => frame.frameId === frameId)?.parentFrameId ?? 0;
  }
}
