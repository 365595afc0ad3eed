// Performs a remote controller's input in one tab, in order, as trusted events on the node that they meant.
import type { Point } from "../../../web/mirror/geometry";
import type { ElementPoint, ElementRef } from "../../../web/mirror/protocol/node-ref";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { InputCommand, Pointer, Refusal } from "../../../web/relay/protocol/control";
import { CdpInput } from "../platform/cdp-input";
import { isMac } from "../platform/key-events";
import { type ControlDebuggee, isOtherExtensionError } from "./control-debuggee";
import { findPointerTarget, MAX_FRAME_DEPTH } from "./input-target";
import { KeyInjector } from "./key-injector";
import type { TabCapture } from "./tab-capture";

/** Commands past this are refused. A run of moves or wheel steps counts as one. */
const MAX_QUEUED = 2000;
/** How often a command is tried, if the capture restarts while its target is checked. */
const MAX_TRIES = 5;

/** Why a command was refused, or undefined if it was not. */
export type Outcome = Refusal | undefined;

type Located = Point | "gone" | "covered";

/** The mouse button that is being held down. */
interface Press {
  button: Pointer["button"];
  /** How far the pressed node lay from where the viewer had it. A drag keeps that distance. */
  offset: Point;
  /** The last point of the press that viewers may see. */
  at: Point;
}

interface InputHost {
  capture(): TabCapture | undefined;
  /** Waits for a capture that is starting again. Undefined if none comes, or it is of another document. */
  restartedCapture(): Promise<TabCapture | undefined>;
  /** Whether the owner blocks any element or site. */
  hidesAnything(): boolean;
  /** Called before input that may open a file chooser. */
  interceptChoosers(): Promise<void> | undefined;
}

export class InputInjector {
  readonly #keys: KeyInjector;
  readonly #input: CdpInput;
  readonly #queue: { input: InputCommand; done(outcome: Outcome): void }[] = [];
  #press: Press | undefined;

  constructor(
    private readonly debuggee: ControlDebuggee,
    private readonly host: InputHost,
  ) {
    this.#input = new CdpInput(debuggee);
    this.#keys = new KeyInjector(this.#input, host.hidesAnything);
  }

  /** Waits until the tab can take input, or says why it cannot. */
  async attach(): Promise<Outcome> {
    if (await this.debuggee.attach()) return undefined;
    return isOtherExtensionError(this.debuggee.attachError) ? "other-extension" : "debugger-blocked";
  }

  /** Queues a command, and resolves once it has been performed or refused. */
  perform(input: InputCommand): Promise<Outcome> {
    // The first in the queue is under way.
    const last = this.#queue.length > 1 ? this.#queue.at(-1) : undefined;
    const isMotion = input.type === "pointer" && /move|wheel/.test(input.action);
    if (isMotion && last?.input.type === "pointer" && last.input.action === input.action) {
      const { deltaX, deltaY } = last.input;
      last.input = { ...input, deltaX: input.deltaX + deltaX, deltaY: input.deltaY + deltaY };
      return Promise.resolve(undefined);
    }
    if (this.#queue.length >= MAX_QUEUED) return Promise.resolve("flooded");
    return new Promise((done) => {
      if (this.#queue.push({ input, done }) === 1) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    for (let next = this.#queue[0]; next; next = this.#queue[0]) {
      const outcome = await this.#perform(next.input).catch(
        (error): Refusal => (isOtherExtensionError(error) ? "other-extension" : "dispatch-failed"),
      );
      // What was typed for a page that is hung or gone must not reach whatever comes after it.
      const isGone = outcome === "page-gone";
      const finished = this.#queue.splice(0, isGone || outcome === "dispatch-failed" ? MAX_QUEUED : 1);
      for (const { done } of finished) done(done === next.done && !isGone ? outcome : undefined);
    }
  }

  async #perform(input: InputCommand): Promise<Outcome | "page-gone"> {
    for (let tries = 1; ; tries++) {
      const capture = this.debuggee.hasDialog
        ? undefined
        : (this.host.capture() ?? (await this.host.restartedCapture()));
      if (!capture) {
        this.#press = undefined;
        return "page-gone";
      }
      const outcome = await this.#dispatch(capture, input);
      // A capture that has ended answers nothing, which is also how a hidden element looks.
      if (outcome !== "hidden" || this.host.capture() === capture) return outcome;
      // The page may already have had the paste.
      if (input.type === "paste" || tries === MAX_TRIES) return "dispatch-failed";
      if ((this.host.capture() ?? capture).documentId !== capture.documentId) return "page-gone";
    }
  }

  async #dispatch(capture: TabCapture, input: InputCommand): Promise<Outcome> {
    const refusal = await this.attach();
    if (refusal) return refusal;
    if (input.type === "key" || (input.type === "pointer" && /down|up/.test(input.action)))
      await this.host.interceptChoosers();
    if (input.type === "pointer" || input.type === "choose" || input.type === "set-value")
      await this.#keys.flush();
    if (input.type === "pointer") return this.#pointer(capture, input);
    if (input.type === "choose") return this.#selectOption(capture, input.select, input.index);
    if (input.type === "set-value") return this.#setValue(capture, input.input, input.value);
    const outcome = await this.#keys.perform(capture, input);
    // The last key of a burst answers for all of them.
    if (this.#queue.length === 1) await this.#keys.flush();
    return outcome;
  }

  async #setValue(capture: TabCapture, { stream, id, picture }: ElementRef, value: string): Promise<Outcome> {
    const isSet = picture === capture.feed.keyframeId && (await capture.ask(stream, "setValue", id, value));
    return isSet ? undefined : "dispatch-failed";
  }

  async #selectOption(capture: TabCapture, select: ElementRef, index: number): Promise<Outcome> {
    const { stream, id, picture } = select;
    // On a Mac an arrow key opens the list.
    const step =
      picture === capture.feed.keyframeId && (await capture.ask(stream, "choose", id, index, !isMac()));
    if (!step || step === "gone") return "moved";
    if (step === "done") return undefined;
    const refusal = await this.#keys.press(capture, step, step);
    await this.#keys.flush();
    // Not waited for, as a dialog that the choice opens holds the answer back.
    capture.ask(stream, "completeChoice").catch(() => undefined);
    return refusal;
  }

  /** Finds where a spot of the mirror is now, in the tab's viewport. */
  async #locate(capture: TabCapture, spot: ElementPoint, isPress: boolean): Promise<Located> {
    if (spot.picture !== capture.feed.keyframeId) return "gone";
    let point = await capture.ask(spot.stream, "locate", spot, isPress);
    for (let { stream } = spot, depth = 0; stream !== TOP_STREAM && Array.isArray(point); depth++) {
      const parent = depth < MAX_FRAME_DEPTH ? capture.parentOf(stream) : undefined;
      point = parent === undefined ? undefined : await capture.ask(parent, "pointFromFrame", stream, point);
      stream = parent ?? TOP_STREAM;
    }
    return point ?? "gone";
  }

  async #pointer(capture: TabCapture, input: Pointer): Promise<Outcome> {
    const { action, spot, button, clicks: clickCount, modifiers, deltaX, deltaY } = input;
    const press = this.#press;
    if (action === "up" && !press) return undefined;
    const found = spot ? await this.#locate(capture, spot, action === "down") : "gone";
    const [offsetX, offsetY] = press?.offset ?? [0, 0];
    const at: Point = Array.isArray(found) ? found : [input.x + offsetX, input.y + offsetY];
    const likeness = (await findPointerTarget(capture, at, action === "down" && button === "right"))
      ?.signature;

    if (action === "down") {
      if (likeness === undefined) return "hidden";
      // A page may have replaced the node by a copy, which will do.
      if (spot && !Array.isArray(found) && (found === "covered" || likeness !== spot.likeness))
        return "moved";
      // On Linux, a middle click in a field pastes what the owner last selected.
      if (button === "middle" && !/^(a|img|span|li) /.test(likeness)) return "paste";
      await this.#input.mouseMove(at, { held: press?.button, modifiers });
      await this.#input.interceptDrags(true);
      this.#press = { button, at, offset: [at[0] - input.x, at[1] - input.y] };
      await this.#input.mouseDown(at, { button, clickCount, modifiers });
    } else if (action === "up" && press) {
      await this.#release(likeness === undefined ? press.at : at, press, input);
    } else if (likeness !== undefined) {
      const state = { held: press?.button, modifiers };
      if (press) press.at = at;
      if (press && this.#input.isNativeDrag) await this.#input.dragOver(at, modifiers);
      else if (action === "wheel") await this.#input.wheel(at, { ...state, deltaX, deltaY });
      else await this.#input.mouseMove(at, state);
    }
    return undefined;
  }

  async #release(at: Point, { button }: Press, { clicks: clickCount, modifiers }: Pointer): Promise<void> {
    this.#press = undefined;
    if (this.#input.isNativeDrag) {
      await this.#input.dragOver(at, modifiers);
      await this.#input.endDrag("drop", at, modifiers);
      this.#input.clearDrag();
    } else await this.#input.mouseUp(at, { button, clickCount, modifiers });
    if (!this.debuggee.hasDialog) await this.#input.interceptDrags(false);
  }
}
