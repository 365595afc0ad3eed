// Replaces a page's app with a notice in a browser that is too old for it. It is a bundle of its own, in old
// syntax, since such a browser may be unable to parse the app's.
import MINIMUM from "../ui/minimum-browsers.json";

/** Each minimum version is the first with all three. */
const isSupported = "any" in AbortSignal && "groupBy" in Map && "togglePopover" in HTMLElement.prototype;
const app = document.getElementById("app");

if (app && !isSupported) {
  const notice = document.createElement("p");
  notice.className = "notice warn";
  notice.lang = "en";
  notice.style.margin = "16px";
  notice.setAttribute("role", "alert");
  notice.textContent =
    "This browser is too old for FSB. Update it, or open this page in at least " +
    `Safari ${MINIMUM.Safari}, Chrome ${MINIMUM.Chrome} or Firefox ${MINIMUM.Firefox}. ` +
    `On an iPhone or iPad, every browser needs iOS ${MINIMUM.Safari}.`;
  // Without its element the app does not start, so a pairing link stays unused.
  app.replaceWith(notice);
}
