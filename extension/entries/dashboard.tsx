// Starts dashboard.html.
import { language } from "../../web/i18n/language";
import { mount } from "../../web/ui/mount";
import { t } from "../i18n/messages";
import { BundledDashboard } from "../ui/dashboard/bundled-dashboard";
import { restrictPageTo, serverOfPage } from "../ui/dashboard/server";

document.documentElement.lang = language;
document.title = `${t("watch-another-browser")} · FSB`;
const server = await serverOfPage();
restrictPageTo(server);
mount(<BundledDashboard server={server} />);
