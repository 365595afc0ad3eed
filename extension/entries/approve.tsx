// Starts approve.html.
import { t } from "../i18n/messages";
import { startPage } from "../ui/components/start-page";
import { ApprovalWindow } from "../ui/panel/approval-window";

startPage(<ApprovalWindow />, t("approve-title"));
