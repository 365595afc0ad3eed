// Watches this document while a viewer's picture of the tab is taken: where its private parts are, and whether
// they stay there. It changes nothing in the page, since the service worker paints on the picture.

import { type Box, boxOf, intersection, mapBox, union } from "../../../../web/mirror/box";
import { DRAWN_ATTRIBUTES } from "../../../../web/mirror/capture/drawn-secrets";
import { ALL_MUTATIONS, childWindows, isElement, matches, windowIn } from "../../../../web/mirror/dom";
import type { FrameBox, PictureChanges, PictureLayout } from "../../../shared/picture-layout";
import { shadowRootOf } from "../../dom/shadow-roots";
import { rootsIn } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";
import { textsIn } from "../elements/secret-occurrences";
import { blobPdfIn, isPdfDocument } from "../reading/pdf";
import { DrawnBoxes, frameContentBox } from "./drawn-boxes";
import { drawingElement, fieldOrPrivateSelector, framesIn, privateElementsIn } from "./private-elements";

/** A watch ends by itself after this long, in case the service worker stops first. */
const LIFETIME_MS = 10_000;
/** What a script sees is on screen within this many animation frames. Until then, what it replaced may be. */
const FRAMES_UNTIL_DRAWN = 4;
/** Until a new document first paints, Chrome goes on showing the last one for up to half a second. */
const PAINT_HOLDING_MS = 700;
/** With more different states of the page's text than this during one picture, it is dropped. */
const MAX_TEXT_STATES = 50;

type Root = Parameters<typeof rootsIn>[0];
type Placement = Map<Element, Box[]>;

let current: PictureWatch | undefined;
let firstFrameAt: number | undefined;

const animationFrame = (): Promise<number> => new Promise(requestAnimationFrame);

/** Returns each text that a root draws, with the element that draws it. */
function drawnTexts(root: Root): [text: string, Element][] {
  const texts = textsIn(root).map((text): [string, Element] => [text.data, drawingElement(text)]);
  for (const element of root.querySelectorAll("input,textarea,img[alt],[label]")) {
    const values = [
      (element as HTMLInputElement).value,
      ...DRAWN_ATTRIBUTES.map((name) => element.getAttribute(name)),
    ];
    for (const value of values) if (value) texts.push([value, drawingElement(element)]);
  }
  return texts;
}

/** The part of the layout viewport that is on screen, which is less than all of it after a pinch. */
function visibleArea(): Box {
  const { offsetLeft = 0, offsetTop = 0, scale = 1 } = visualViewport ?? {};
  return [offsetLeft, offsetTop, offsetLeft + innerWidth / scale, offsetTop + innerHeight / scale];
}

class PictureWatch {
  readonly controller = new AbortController();
  readonly layout: PictureLayout;
  readonly #roots = new Set<Root>();
  readonly #observer = new MutationObserver((records) => {
    for (const { addedNodes } of records)
      for (const node of addedNodes) if (isElement(node)) this.#addRoots(node);
    this.#found = undefined;
    if (this.#isRendering) this.#compare();
  });
  readonly #area = visibleArea();
  readonly #first: { secrets: Placement; frames: Placement };
  readonly #movedFrames = new Set<Element>();
  /** Each state of the page's text that was seen, by its joined text. */
  readonly #texts = new Map<string, string[]>();
  #hasChanged = false;
  /** The elements to measure. They are looked for again after a mutation, or when `state` is another. */
  #found: { state: string; secrets: Element[]; frames: Element[] } | undefined;
  /** Whether a mutation now would be drawn before the next animation frame. */
  #isRendering = false;

  /** `secretTexts` are the texts that hold a secret of the vault. It is undefined if the vault has filled none. */
  constructor(private readonly secretTexts: Set<string> | undefined) {
    const { signal } = this.controller;
    const timer = setTimeout(() => this.controller.abort(), LIFETIME_MS);
    signal.addEventListener("abort", () => {
      clearTimeout(timer);
      this.#observer.disconnect();
    });
    this.#addRoots(document);
    this.#first = this.#measure();
    this.layout = this.#describe();
    const onFrame = () => {
      if (signal.aborted) return;
      this.#compare();
      this.#isRendering = true;
      setTimeout(() => {
        this.#isRendering = false;
      });
      requestAnimationFrame(onFrame);
    };
    requestAnimationFrame(onFrame);
  }

  finish(): PictureChanges {
    this.#addRoots(document);
    this.#found = undefined;
    this.#compare();
    const hasChanged = this.#hasChanged || this.controller.signal.aborted || document.hidden;
    this.controller.abort();
    const movedFrames = [...this.#first.frames.keys()].map((frame) => this.#movedFrames.has(frame));
    return { hasChanged, movedFrames, texts: [...this.#texts.values()] };
  }

  #addRoots(top: Root): void {
    for (const root of rootsIn(top)) {
      if (isElement(root) || this.#roots.has(root)) continue;
      this.#roots.add(root);
      this.#observer.observe(root, ALL_MUTATIONS);
    }
  }

  #measure(): { secrets: Placement; frames: Placement } {
    const roots = [...this.#roots];
    // No mutation reports a field's value, or a selector's state such as `:hover`.
    const candidates = roots.flatMap((root) => [
      ...root.querySelectorAll<HTMLInputElement>(fieldOrPrivateSelector()),
    ]);
    const state = JSON.stringify(candidates.map(({ value }) => value));
    if (this.#found?.state !== state) this.#found = { state, ...this.#find(roots) };
    const boxes = new DrawnBoxes();
    const place = (elements: Element[]) => new Map(elements.map((element) => [element, boxes.of(element)]));
    return { secrets: place(this.#found.secrets), frames: place(this.#found.frames) };
  }

  #find(roots: Root[]): { secrets: Element[]; frames: Element[] } {
    const secrets = [...privateElementsIn(roots)];
    if (this.secretTexts) {
      const drawn = roots.flatMap(drawnTexts);
      for (const [text, element] of drawn) if (this.secretTexts.has(text)) secrets.push(element);
      const texts = drawn.map(([text]) => text);
      if (this.#texts.size < MAX_TEXT_STATES) this.#texts.set(texts.join(), texts);
      else this.#hasChanged = true;
    }
    const frames = isPdfDocument(document)
      ? []
      : roots.flatMap(framesIn).filter((frame) => !blobPdfIn(frame));
    return { secrets, frames };
  }

  /** Notes what differs from the first measurement. */
  #compare(): void {
    if (this.#hasChanged) return;
    const [first, now] = [this.#first, this.#measure()];
    const movedFrames = this.#moved(first.frames, now.frames);
    for (const frame of movedFrames) this.#movedFrames.add(frame);
    this.#hasChanged ||=
      this.#moved(first.secrets, now.secrets).length > 0 ||
      movedFrames.some((frame) => !first.frames.has(frame)) ||
      String(visibleArea()) !== String(this.#area) ||
      // A view transition draws copies of elements, also of removed ones, where no script can measure them.
      (CSS.supports("selector(:active-view-transition)") &&
        matches(document.documentElement, ":active-view-transition"));
  }

  /** Returns the elements whose boxes differ, if they may have been on screen anywhere along the way. */
  #moved(before: Placement, after: Placement): Element[] {
    return [...new Set([...before.keys(), ...after.keys()])].filter((element) => {
      const [from, to] = [before.get(element) ?? [], after.get(element) ?? []];
      return String(from) !== String(to) && intersection([...from, ...to].reduce(union), this.#area);
    });
  }

  #describe(): PictureLayout {
    const [width, height] = [innerWidth, innerHeight];
    const toScreen = (box: Box) => mapBox(box, this.#area, [0, 0, width, height]);
    const onScreen = (boxes: Box[]) => boxes.filter((box) => intersection(box, this.#area)).map(toScreen);
    const windows = childWindows(window);
    const frames = [...this.#first.frames].map(([frame, boxes]): FrameBox => {
      const [cover] = onScreen(boxes.length > 0 ? [boxes.reduce(union)] : []);
      const content = cover && frameContentBox(frame);
      return {
        index: windows.indexOf(windowIn(frame) as Window),
        cover,
        content: content && toScreen(content),
        isPrivate: privacyModeOf(frame) !== undefined,
      };
    });
    const host = document.querySelector(":root > fsb-banner");
    const bar = host && shadowRootOf(host)?.firstElementChild;
    const [banner] = onScreen(bar ? [boxOf(bar.getBoundingClientRect())] : []);
    return {
      width,
      height,
      pixelRatio: devicePixelRatio,
      frames,
      banner,
      privateBoxes: onScreen([...this.#first.secrets.values()].flat()),
    };
  }
}

/** Returns this frame's place in its parent's `window.frames`, or -1 if it has none. */
export const frameIndex = (): number => childWindows(parent).indexOf(window);

/** Returns the texts that the document draws, for the service worker to search for the vault's secrets. */
export const listDrawnTexts = (): string[] =>
  [...rootsIn(document)].flatMap(drawnTexts).map(([text]) => text);

/** Starts a watch, and returns the layout once it is on screen. A hidden document is not drawn, and has none. */
export async function startPictureWatch(secretTexts?: string[]): Promise<PictureLayout | undefined> {
  current?.controller.abort();
  if (document.hidden) return undefined;
  const watch = new PictureWatch(secretTexts && new Set(secretTexts));
  current = watch;
  const mayShowLastDocument = (now: number) => {
    firstFrameAt ??= now;
    const hasPainted = performance.getEntriesByName("first-contentful-paint", "paint").length > 0;
    return !hasPainted && now - firstFrameAt < PAINT_HOLDING_MS;
  };
  while (mayShowLastDocument(await animationFrame()));
  for (let frames = 1; frames < FRAMES_UNTIL_DRAWN; frames++) await animationFrame();
  return watch.layout;
}

/** Ends the watch. It first waits for a frame, since scripts hear of scrolling only after it is drawn. */
export async function finishPictureWatch(): Promise<PictureChanges | undefined> {
  const watch = current;
  await animationFrame();
  return watch?.finish();
}
