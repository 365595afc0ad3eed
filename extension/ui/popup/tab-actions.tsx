// The popup's buttons that record the current tab and map its site.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { openSection } from "../components/navigation";
import { worker } from "../components/worker-client";

export function TabActions({ status: { currentTab, isRecording } }: { status: Status }): JSX.Element | null {
  const { act, error } = useAction();
  const tabId = currentTab?.kind === "shareable" ? currentTab.tabId : null;
  if (tabId === null && !isRecording) return null;
  const toggleRecording = () =>
    isRecording || tabId === null
      ? worker.recorder.stop().then(() => openSection("recordings"))
      : worker.recorder.record(tabId);
  return (
    <>
      <div class="row">
        <Button
          label={isRecording ? t("stop-recording") : t("record-this-tab")}
          variant={isRecording ? "stop" : undefined}
          onClick={() => act(toggleRecording)}
        />
        {tabId !== null && currentTab?.url.startsWith("http") && (
          <Button
            label={t("map-this-site")}
            onClick={() => act(() => worker.maps.crawl(currentTab.url).then(() => openSection("maps")))}
          />
        )}
      </div>
      <Failure error={error} />
    </>
  );
}
