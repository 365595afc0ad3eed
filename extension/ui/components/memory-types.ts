// The names of the types of memory, in the interface's language.
import type { MemoryType } from "../../background/features/memory/entry";
import { t } from "../../i18n/messages";

export const TYPE_LABELS: Record<MemoryType, string> = {
  task: t("task"),
  semantic: t("fact"),
  procedural: t("procedure"),
};
