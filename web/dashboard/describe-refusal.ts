// What a viewer reads when the browser refuses a command. Stock clients get the protocol's English instead.
import { t } from "../i18n/messages";
import type { Refusal } from "../relay/protocol/control";
import { MAX_UPLOAD_MIB } from "../relay/protocol/files";
import { MAX_TASK_CHARS } from "../relay/protocol/tasks";

export const REFUSAL_TEXTS: Record<Refusal, string> = {
  busy: t("refusal-busy"),
  barred: t("refusal-barred"),
  inactive: t("refusal-inactive"),
  "no-tab": t("refusal-no-tab"),
  "debugger-blocked": t("refusal-debugger-blocked"),
  "other-extension": t("refusal-other-extension"),
  hidden: t("refusal-hidden"),
  moved: t("refusal-moved"),
  paste: t("refusal-paste"),
  "paste-too-long": t("refusal-paste-too-long"),
  "no-clipboard": t("refusal-no-clipboard"),
  "no-chooser": t("refusal-no-chooser"),
  "chooser-unsupported": t("refusal-chooser-unsupported"),
  "file-failed": t("refusal-file-failed", { max: MAX_UPLOAD_MIB }),
  "too-many-tabs": t("refusal-too-many-tabs"),
  "invalid-url": t("refusal-invalid-url"),
  "redacted-url": t("refusal-redacted-url"),
  "unsafe-scheme": t("refusal-unsafe-scheme"),
  private: t("refusal-private"),
  locked: t("refusal-locked"),
  "navigate-failed": t("refusal-navigate-failed"),
  "phone-layout-failed": t("refusal-phone-layout-failed"),
  "no-dialog": t("refusal-no-dialog"),
  "dispatch-failed": t("refusal-dispatch-failed"),
  flooded: t("refusal-flooded"),
  "owner-paused": t("refusal-owner-paused"),
  "not-asked": t("refusal-not-asked"),
  "invalid-task": t("refusal-invalid-task", { max: MAX_TASK_CHARS }),
  "task-running": t("refusal-task-running"),
  "no-provider": t("refusal-no-provider"),
  "task-failed": t("refusal-task-failed"),
  "no-task": t("refusal-no-task"),
  "help-only": t("refusal-help-only"),
  invalid: t("refusal-invalid"),
};
