// Uploads a map file for review, and lets the user choose if it holds several maps.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Api } from "../../../../web/api/client";
import { HubApi } from "../../../../web/api/hub";
import { type MapInFile, mapsInFile } from "../../../../web/api/map-file";
import type { SiteMap } from "../../../../web/api/site-map";
import { Button } from "../../../../web/ui/button";
import { Failure, FileButton, Row } from "../../../../web/ui/components";
import { relativeTime } from "../../../../web/ui/format";
import { useAction } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";

type MapUploadProps = { server: string; onMap(map: SiteMap): Promise<void> };

export function MapUpload({ server, onMap }: MapUploadProps): JSX.Element {
  const { act, busy, error } = useAction();
  // The list stays after a choice, so that the file's other maps can be reviewed in turn.
  const [choices, setChoices] = useState<MapInFile[]>([]);
  const review = async ({ body }: MapInFile) => onMap(await new HubApi(new Api(server)).validateMap(body));
  const open = async (file: File) => {
    setChoices([]);
    const maps = await mapsInFile(file);
    if (maps.length > 1) setChoices(maps);
    else if (maps[0]) await review(maps[0]);
  };
  return (
    <>
      <FileButton label={t("upload-a-map-file")} accept=".json" onFile={(file) => act(() => open(file))} />
      <Failure error={error} />
      {choices.length > 0 && (
        <>
          <p role="status">{t("file-holds-maps", { count: choices.length })}</p>
          <ul class="rows" aria-label={t("maps-in-the-file")}>
            {choices.map((choice, index) => {
              const { domain = "", pageCount = 0, crawledAt } = choice.summary ?? {};
              const detail = [
                t("count-pages", { count: pageCount }),
                crawledAt ? relativeTime(crawledAt) : undefined,
              ];
              return (
                <Row key={index} title={domain} detail={detail}>
                  <Button label={t("review")} disabled={busy} onClick={() => act(() => review(choice))} />
                </Row>
              );
            })}
          </ul>
        </>
      )}
    </>
  );
}
