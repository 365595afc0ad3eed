// Sends trusted mouse, drag, key and text input to a tab through the DevTools protocol (CDP).
// Agents' tools and remote control both use it. Points are in CSS pixels of the tab's viewport.
import type { Point } from "../../../web/mirror/geometry";
import type { Key } from "../../../web/relay/protocol/control";
import type { Command, CommandParams, Debuggee } from "./debuggee";
import { isMac, keyEvent } from "./key-events";

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
type MouseButton = keyof typeof BUTTON_BITS;
type DragType = CommandParams<"Input.dispatchDragEvent">["type"];

interface MouseState {
  /** The button that is being held down. */
  held?: MouseButton;
  /** A sum of `Modifier` bits. */
  modifiers?: number;
}

interface ButtonEvent {
  button: MouseButton;
  clickCount: number;
  modifiers: number;
}

interface InputOptions {
  /** How long the page gets to handle one event. */
  timeoutMs?: number;
  /** Drops events while the page shows a dialog, since it would not answer them. */
  dropsDuringDialog?: boolean;
}

export class CdpInput {
  #hasDragEntered = false;

  constructor(
    private readonly debuggee: Debuggee,
    private readonly options: InputOptions = {},
  ) {}

  mouseMove(point: Point, state: MouseState = {}): Promise<void> {
    return this.#mouse("mouseMoved", point, state);
  }

  mouseDown(point: Point, event: ButtonEvent): Promise<void> {
    return this.#mouse("mousePressed", point, { ...event, held: event.button });
  }

  mouseUp(point: Point, event: ButtonEvent): Promise<void> {
    return this.#mouse("mouseReleased", point, event);
  }

  wheel(point: Point, event: MouseState & { deltaX: number; deltaY: number }): Promise<void> {
    return this.#mouse("mouseWheel", point, event);
  }

  /** Intercepts native (HTML5) drags. Enable it before a press, or one follows the owner's real mouse. */
  interceptDrags(enabled: boolean): Promise<void> {
    this.#hasDragEntered = false;
    return this.#send("Input.setInterceptDrags", { enabled });
  }

  /** Whether the page has turned the press into a native drag, which takes drag events. */
  get isNativeDrag(): boolean {
    return this.debuggee.dragData !== undefined;
  }

  /** Moves a native drag over a point. */
  async dragOver(point: Point, modifiers: number): Promise<void> {
    if (!this.#hasDragEntered) await this.#drag("dragEnter", point, modifiers);
    this.#hasDragEntered = true;
    await this.#drag("dragOver", point, modifiers);
  }

  /** Drops or cancels the native drag, if there is one. */
  endDrag(type: "drop" | "dragCancel", point: Point, modifiers: number): Promise<void> {
    return this.#drag(type, point, modifiers);
  }

  /** Forgets the native drag, so that the next press starts as a plain one. */
  clearDrag(): void {
    this.debuggee.dragData = undefined;
  }

  /** Presses or releases a key. Returns false, having sent nothing, for a paste that is not allowed. */
  async key(key: Key, mayPaste = false): Promise<boolean> {
    const event = keyEvent(key, isMac(), mayPaste);
    if (event) await this.#send("Input.dispatchKeyEvent", event);
    return event !== undefined;
  }

  /** Inserts text at the caret, without key events. */
  insertText(text: string): Promise<void> {
    return this.#send("Input.insertText", { text });
  }

  /** Shows text that an input method is still composing, with the caret at its end. */
  setComposition(text: string): Promise<void> {
    const end = text.length;
    return this.#send("Input.imeSetComposition", { text, selectionStart: end, selectionEnd: end });
  }

  #mouse(
    type: CommandParams<"Input.dispatchMouseEvent">["type"],
    [x, y]: Point,
    { held, ...event }: MouseState & Partial<ButtonEvent>,
  ): Promise<void> {
    const buttons = held ? BUTTON_BITS[held] : 0;
    return this.#send("Input.dispatchMouseEvent", { type, x, y, buttons, button: held ?? "none", ...event });
  }

  async #drag(type: DragType, [x, y]: Point, modifiers: number): Promise<void> {
    const data = this.debuggee.dragData;
    if (data) await this.#send("Input.dispatchDragEvent", { type, x, y, modifiers, data });
  }

  async #send<Method extends Command>(method: Method, params: CommandParams<Method>): Promise<void> {
    const { timeoutMs, dropsDuringDialog } = this.options;
    if (!(dropsDuringDialog && this.debuggee.hasDialog)) await this.debuggee.send(method, params, timeoutMs);
  }
}
