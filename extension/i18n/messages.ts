// The text of the extension's pages.
import enCommon from "../../web/i18n/en/common.ftl";
import esCommon from "../../web/i18n/es/common.ftl";
import { language } from "../../web/i18n/language";
import { createTranslator } from "../../web/i18n/translator";
import enOptions from "./en/options.ftl";
import enPopup from "./en/popup.ftl";
import esOptions from "./es/options.ftl";
import esPopup from "./es/popup.ftl";

export const { t, rich } = createTranslator(language, {
  en: [enCommon, enOptions, enPopup],
  es: [esCommon, esOptions, esPopup],
});
