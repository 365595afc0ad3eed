// Works out what to paint over in a picture of a tab, by watching each of its documents while it is taken.
// A frame is painted out whole unless it may be shared, answers, and can be placed.

import { type Box, intersection, mapBox } from "../../../web/mirror/box";
import type { PrivacyOptions } from "../../../web/mirror/capture/privacy";
import type { FrameBox, PictureLayout } from "../../shared/picture-layout";
import { vaultSecrets } from "../../shared/redact";
import { callContentScript, type FrameRef } from "../platform/content-rpc";

const TOP_TIMEOUT_MS = 3000;
const FRAME_TIMEOUT_MS = 1200;
/** How many frames of a tab are asked. Further ones are painted out. */
const MAX_FRAMES = 100;

type Frame = chrome.webNavigation.GetAllFrameResultDetails;

/** A tab's top document, and what may be shown of it. */
export interface PictureTarget {
  tabId: number;
  documentId: string;
  privacy: PrivacyOptions;
  /** Whether the document at a URL may be shown. */
  allows(url: string): boolean;
}

export interface PictureMask {
  layout: PictureLayout;
  /** Ends the watch, and returns what to paint over, or undefined if that changed while it ran. */
  finish(): Promise<Box[] | undefined>;
}

const listFrames = async (tabId: number): Promise<Frame[]> =>
  ((await chrome.webNavigation.getAllFrames({ tabId })) ?? []).filter(
    ({ documentLifecycle }) => documentLifecycle === "active",
  );

/** Returns those of a document's texts that hold a secret of the vault, or a piece of one. */
function textsWithSecrets(texts: string[]): string[] {
  const hidden = vaultSecrets.hideAcross(texts);
  return texts.filter((text, at) => hidden[at] !== text);
}

/** Starts to watch a tab. Returns undefined if it is hidden, and rejects if its top document does not answer. */
export async function watchTab(target: PictureTarget): Promise<PictureMask | undefined> {
  const { tabId, privacy, allows } = target;
  const frames = await listFrames(tabId);
  const secretsBefore = vaultSecrets.list;
  /** The tab's frames after the picture. */
  let framesAfter: Frame[] = [];
  const mayAsk = (frame: Frame) => frames.indexOf(frame) <= MAX_FRAMES && allows(frame.url);
  const refOf = ({ frameId }: Frame): FrameRef => ({
    tabId,
    frameId,
    privacy,
    timeoutMs: frameId ? FRAME_TIMEOUT_MS : TOP_TIMEOUT_MS,
  });
  const childrenOf = (parent: Frame, all: Frame[]) =>
    all.filter(({ parentDocumentId }) => parentDocumentId === parent.documentId);
  const isSameDocument = (frame: Frame) =>
    framesAfter.some(({ documentId, url }) => documentId === frame.documentId && allows(url));

  async function watchDocument(frame: Frame): Promise<PictureMask | undefined> {
    const ref = refOf(frame);
    const secretTexts =
      secretsBefore.length > 0 ? textsWithSecrets(await callContentScript(ref, "listDrawnTexts")) : undefined;
    const layout = await callContentScript(ref, "startPictureWatch", secretTexts);
    if (!layout) return undefined;
    const inner = await watchFrames(layout.frames, childrenOf(frame, frames));
    const finish = async () => {
      const [changes, ...innerBoxes] = await Promise.all([
        callContentScript(ref, "finishPictureWatch"),
        ...inner.map((boxesOf) => boxesOf()),
      ]);
      if (!changes || changes.hasChanged || !isSameDocument(frame)) return undefined;
      const known = new Set(secretTexts);
      if (changes.texts.flatMap(textsWithSecrets).some((text) => !known.has(text))) return undefined;
      if (innerBoxes.some((boxes, at) => boxes.length > 0 && changes.movedFrames[at])) return undefined;
      // A frame that was off screen was not watched, and may have come into view.
      if (layout.frames.some(({ cover }, at) => !cover && changes.movedFrames[at])) return undefined;
      return [...layout.privateBoxes, ...innerBoxes.flat()];
    };
    return { layout, finish };
  }

  /** Watches a frame. The function returned gives its private boxes and its viewport, or undefined if unknown. */
  async function watchChild(frame: Frame): Promise<() => Promise<[Box[], viewport: Box] | undefined>> {
    // Chrome's error page holds nothing private, and takes no script.
    if (frame.errorOccurred && allows(frame.url))
      return async () => (isSameDocument(frame) ? [[], [0, 0, 1, 1]] : undefined);
    const mask = mayAsk(frame) ? await watchDocument(frame).catch(() => undefined) : undefined;
    return async () => {
      const boxes = await mask?.finish().catch(() => undefined);
      return mask && boxes && [boxes, [0, 0, mask.layout.width, mask.layout.height]];
    };
  }

  /** Watches the frames that are on screen. Returns for each element a function that gives what to paint over. */
  async function watchFrames(elements: FrameBox[], children: Frame[]): Promise<(() => Promise<Box[]>)[]> {
    const isShown = ({ cover, isPrivate }: FrameBox) => cover !== undefined && !isPrivate;
    const indexOf = (child: Frame) =>
      mayAsk(child) ? callContentScript(refOf(child), "frameIndex").catch(() => -1) : -1;
    const indexes = elements.some(isShown) ? await Promise.all(children.map(indexOf)) : [];
    const matched = elements.map(({ index }) => (index < 0 ? undefined : children[indexes.indexOf(index)]));

    // Some elements cannot be matched with their documents, such as an `embed`. If there are several, they are
    // shown only if there is a document for each, and none of those holds anything private.
    const unmatched = elements.filter((_, at) => !matched[at]);
    const rest = children.filter((child) => !matched.includes(child));
    const isComplete = unmatched.some(isShown) && unmatched.length === rest.length;
    if (isComplete && rest.length === 1) matched[matched.indexOf(undefined)] = rest[0];
    const isRestWanted = isComplete && rest.length > 1;
    const [restWatches, watches] = await Promise.all([
      Promise.all(isRestWanted ? rest.map(watchChild) : []),
      Promise.all(
        elements.map((element, at) => {
          const child = isShown(element) && matched[at];
          return child ? watchChild(child) : undefined;
        }),
      ),
    ]);
    let restResults: Promise<boolean> | undefined;
    const isRestClean = () => {
      restResults ??= Promise.all(restWatches.map((finish) => finish())).then(
        (all) => isRestWanted && all.every((one) => one?.[0].length === 0),
      );
      return restResults;
    };

    return elements.map(({ cover, content, isPrivate }, at) => async () => {
      if (!cover) return [];
      const watch = watches[at];
      if (!watch) return !isPrivate && (await isRestClean()) ? [] : [cover];
      const [boxes, viewport] = (await watch()) ?? [];
      if (boxes?.length === 0) return [];
      if (!boxes || !viewport || !content) return [cover];
      return boxes
        .map((box) => intersection(mapBox(box, viewport, content), cover))
        .filter((box) => box !== undefined);
    });
  }

  const top = frames.find(({ documentId }) => documentId === target.documentId);
  if (!top || !allows(top.url)) throw new Error("the tab shows another document");
  const mask = await watchDocument(top);
  return (
    mask && {
      layout: mask.layout,
      async finish() {
        framesAfter = await listFrames(tabId);
        const boxes = await mask.finish();
        return vaultSecrets.list === secretsBefore ? boxes : undefined;
      },
    }
  );
}
