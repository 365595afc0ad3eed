// Summarises a page, and tells whether it needs a person.
import { isVisible, labelOf } from "../elements/describe-element";
import { selectorOf } from "../elements/unique-selector";
import { REGIONS } from "../outline/lines";
import { asksForLogin } from "../vault/field-detection";

const CAPTCHAS =
  "iframe:is([src*='recaptcha'],[src*='hcaptcha'],[src*='challenges.cloudflare'],[src*='arkoselabs'],[title*='captcha' i]):not([src*='size=invisible']),.g-recaptcha:not(button),.h-captcha,.cf-turnstile";

export function pageFacts() {
  const { url, captchaPresent, hasLogin } = detectBlockers();
  const headings = queryVisible("h1,h2,h3").slice(0, 30);
  const forms = queryVisible("form").slice(0, 30).map(selectorOf);
  return {
    url,
    title: document.title,
    htmlContext: { language: document.documentElement.lang, headings: headings.map(labelOf), forms },
    pageContext: {
      readyState: document.readyState,
      hasDialog: queryVisible(REGIONS.Dialog).length > 0,
      hasLogin,
    },
    viewport: { width: innerWidth, height: innerHeight },
    captchaPresent,
  };
}

const queryVisible = (selector: string) => [...document.querySelectorAll(selector)].filter(isVisible);

/** Reports what may need a person: a CAPTCHA or a login form. */
export const detectBlockers = () => ({
  url: location.href,
  captchaPresent: queryVisible(CAPTCHAS).length > 0,
  hasLogin: asksForLogin(queryVisible("input[type=password]") as HTMLInputElement[]),
});
