// Replaces a page's app with a notice in a browser that is too old for it. It is a bundle of its own, in old
// syntax, since such a browser may be unable to parse the app's.
import MINIMUM from "../ui/minimum-browsers.json";

// Fluent is in the app's bundle, so the notice has its text here.
const { Safari, Chrome, Firefox } = MINIMUM;
const ENGLISH =
  "This browser is too old for FSB. Update it, or open this page in at least " +
  `Safari ${Safari}, Chrome ${Chrome} or Firefox ${Firefox}. ` +
  `On an iPhone or iPad, every browser needs iOS ${Safari}.`;
const SPANISH =
  "Este navegador es demasiado antiguo para FSB. Actualízalo, o abre esta página al menos en " +
  `Safari ${Safari}, Chrome ${Chrome} o Firefox ${Firefox}. ` +
  `En un iPhone o iPad, todos los navegadores necesitan iOS ${Safari}.`;

/** Each minimum version is the first with all three. */
const isSupported = "any" in AbortSignal && "groupBy" in Map && "togglePopover" in HTMLElement.prototype;
const app = document.getElementById("app");

if (app && !isSupported) {
  const notice = document.createElement("p");
  notice.className = "notice warn";

  notice.style.margin = "16px";
  notice.setAttribute("role", "alert");
  notice.textContent = document.documentElement.lang === "es" ? SPANISH : ENGLISH;
  // Without its element the app does not start, so a pairing link stays unused.
  app.replaceWith(notice);
}
