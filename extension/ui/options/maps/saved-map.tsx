// A map in this browser: its last check, the address of its next one, and its buttons.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row, saveFile } from "../../../../web/ui/components";
import { relativeTime } from "../../../../web/ui/format";
import { useAction } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import { inputProps } from "../../components/form";
import { worker } from "../../components/worker-client";

export type MapsState = Awaited<ReturnType<typeof worker.maps.state>>;
type SavedMapProps = { saved: MapsState["saved"][number]; canCheck: boolean };

/** Gives a map's domain, or its app's name, since an app's domain is made up. */
export const mapName = ({ domain, app }: { domain: string; app?: { name: string } }): string =>
  app ? t("app-map-name", { name: app.name }) : domain;

export function SavedMap({ saved, canCheck }: SavedMapProps): JSX.Element {
  const { id, domain, pages, hub, isEdited, check } = saved;
  const { act, error } = useAction();
  const [typed, setTyped] = useState<string>();
  const address = typed ?? saved.address;
  const startCheck = (event: Event) => {
    event.preventDefault();
    void act(() => worker.maps.check(id, address));
  };
  const download = () => act(async () => saveFile(await worker.maps.read(id), `${domain}.json`));
  const detail = [
    hub ? t("map-from-hub", { revision: hub.revision }) : t("yours"),
    isEdited && t("edited-by-you"),
    t("count-pages", { count: pages }),
    check && t("check-result", { matched: check.matched, total: check.total, time: relativeTime(check.at) }),
    check?.missedPages ? t("pages-not-reached", { count: check.missedPages }) : undefined,
  ];
  const below = (
    <form class="stack" onSubmit={startCheck}>
      <div class="row inline">
        <input
          aria-label={t("check-address", { domain: mapName(saved) })}
          placeholder={t("check-address-placeholder")}
          inputMode="url"
          spellcheck={false}
          required
          {...inputProps(address, setTyped)}
        />
        <Button label={t("check")} type="submit" disabled={!canCheck} />
      </div>
      <Failure error={error} />
    </form>
  );
  return (
    <Row title={mapName(saved)} detail={detail} below={below}>
      <Button label={t("edit")} variant="quiet" onClick={() => act(() => worker.maps.edit(id))} />
      <Button label={t("download")} variant="quiet" onClick={download} />
      <Confirm label={t("remove")} onConfirm={() => act(() => worker.maps.remove(id))} />
    </Row>
  );
}
