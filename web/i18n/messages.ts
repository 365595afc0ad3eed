// The text of the site's scripted pages, and of the components that the extension shares with them.
import enCommon from "./en/common.ftl";
import enDashboard from "./en/dashboard.ftl";
import enMirror from "./en/mirror.ftl";
import enRecordings from "./en/recordings.ftl";
import enTasks from "./en/tasks.ftl";
import enTry from "./en/try.ftl";
import esCommon from "./es/common.ftl";
import esDashboard from "./es/dashboard.ftl";
import esMirror from "./es/mirror.ftl";
import esRecordings from "./es/recordings.ftl";
import esTasks from "./es/tasks.ftl";
import esTry from "./es/try.ftl";
import { language } from "./language";
import { createTranslator } from "./translator";

export const { t, rich } = createTranslator(language, {
  en: [enCommon, enDashboard, enMirror, enRecordings, enTasks, enTry],
  es: [esCommon, esDashboard, esMirror, esRecordings, esTasks, esTry],
});
