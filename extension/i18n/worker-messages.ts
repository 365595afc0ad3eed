// The text that the service worker writes for people: the toolbar's tooltip and notifications.

import { language } from "../../web/i18n/language";
import { createTranslator } from "../../web/i18n/translator";
import enWorker from "./en/worker.ftl";
import esWorker from "./es/worker.ftl";

export const { t } = createTranslator(language, {
  en: [enWorker],
  es: [esWorker],
});
