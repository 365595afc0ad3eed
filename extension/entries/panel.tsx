// Starts panel.html.
import { t } from "../i18n/messages";
import { startPage } from "../ui/components/start-page";
import { Panel } from "../ui/panel/panel";

startPage(<Panel />, t("panel-title"));
