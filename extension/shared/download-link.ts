/** What a content script sends the worker when its page follows a link with a `download` attribute. */
export const DOWNLOAD_LINK_MESSAGE = "download-link";
