// Starts options.html.
import { t } from "../i18n/messages";
import { startPage } from "../ui/components/start-page";
import { Options } from "../ui/options/options";

startPage(<Options />, t("options-title"));
