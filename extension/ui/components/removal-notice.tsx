// Says that another browser has removed this one from its account.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { useLoaded } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { worker } from "./worker-client";

export function RemovalNotice({ status }: { status: Status }): JSX.Element | null {
  const { revision, settings } = status;
  const { value: removedAt } = useLoaded(() => worker.sync.removedAt(), [revision, settings.serverUrl]);
  if (!removedAt) return null;
  return (
    <div class="notice warn stack" role="alert">
      <p>
        <strong>Another browser removed this one from your account.</strong> Sync is off. This browser keeps
        its data and its paired devices, in a new account of its own. To go back, join with a code from the
        other browser.
      </p>
      <Button label="Dismiss" onClick={() => worker.sync.dismissRemoval()} />
    </div>
  );
}
