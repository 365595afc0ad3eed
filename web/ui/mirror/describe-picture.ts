// The words for why a page is shown as pictures, and for why there are none.
import { t } from "../../i18n/messages";
import type { PictureCause } from "../../relay/viewer/mode-policy";

export const PICTURE_CAUSES: Record<PictureCause, string> = {
  pdf: t("picture-cause-pdf"),
  xml: t("picture-cause-xml"),
  list: t("picture-cause-list"),
  frame: t("picture-cause-frame"),
  size: t("picture-cause-size"),
  layout: t("picture-cause-layout"),
  other: t("picture-cause-other"),
};
