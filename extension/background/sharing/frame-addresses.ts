// Tells a frame that the mirror lacks for a technical reason from one that the owner keeps private.

/**
 * Whether the frame that a page points at `url` holds a document that may be shown. A PDF's address often
 * redirects, so for one it is enough that all of the tab's frames may be.
 */
export async function isFrameShareable(
  tabId: number,
  url: string,
  isPdf: boolean,
  allows: (url: string) => boolean,
): Promise<boolean> {
  const frames = ((await chrome.webNavigation.getAllFrames({ tabId })) ?? []).filter(
    ({ frameId }) => frameId !== 0,
  );
  const shareable = frames.filter((frame) => !frame.errorOccurred && allows(frame.url));
  if (shareable.some((frame) => frame.url === url)) return true;
  return isPdf && allows(url) && frames.length > 0 && shareable.length === frames.length;
}
