// A map in this browser: its last check, the address of its next one, and its buttons.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row, saveFile } from "../../../../web/ui/components";
import { plural, relativeTime } from "../../../../web/ui/format";
import { useAction } from "../../../../web/ui/use-async";
import { inputProps } from "../../components/form";
import { worker } from "../../components/worker-client";

export type MapsState = Awaited<ReturnType<typeof worker.maps.state>>;
type SavedMapProps = { saved: MapsState["saved"][number]; canCheck: boolean };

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
    hub ? `From the hub, revision ${hub.revision}` : "Yours",
    isEdited && "edited by you",
    plural(pages, "page"),
    check && `${check.matched} of ${check.total} selectors matched ${relativeTime(check.at)}`,
    check?.missedPages ? `${plural(check.missedPages, "page")} not reached` : undefined,
  ];
  const below = (
    <form class="stack" onSubmit={startCheck}>
      <div class="row inline">
        <input
          aria-label={`Address at which to check ${domain}`}
          placeholder="The site’s address"
          inputMode="url"
          spellcheck={false}
          required
          {...inputProps(address, setTyped)}
        />
        <Button label="Check" type="submit" disabled={!canCheck} />
      </div>
      <Failure error={error} />
    </form>
  );
  return (
    <Row title={domain} detail={detail} below={below}>
      <Button label="Edit" variant="quiet" onClick={() => act(() => worker.maps.edit(id))} />
      <Button label="Download" variant="quiet" onClick={download} />
      <Confirm label="Remove" onConfirm={() => act(() => worker.maps.remove(id))} />
    </Row>
  );
}
