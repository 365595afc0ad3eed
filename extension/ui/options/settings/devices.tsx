// The Settings section's cards for paired devices and for this browser's device key.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import type { Status } from "../../../shared/status";
import { DeviceList } from "../../components/device-list";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";

export function DevicesCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  return (
    <Card title="Paired devices">
      {status.grants.length === 0 ? (
        <p class="muted">No device has access. To add one, click the FSB icon in the toolbar.</p>
      ) : (
        <DeviceList status={status} />
      )}
      {status.grants.length > 1 && (
        <button
          type="button"
          class="button danger"
          disabled={busy}
          onClick={() => act(() => worker.account.revokeAll())}
        >
          Revoke all
        </button>
      )}
      <Failure error={error} />
    </Card>
  );
}

export function DeviceKeyCard(): JSX.Element {
  const { act, busy, error } = useAction();
  const [isRotated, setIsRotated] = useState(false);
  const rotate = () => act(() => worker.account.rotateKey().then(() => setIsRotated(true)));
  return (
    <Card title="Device key">
      <p class="muted">
        This browser proves itself to the server with a secret key. Rotate it if this profile may have been
        copied. Paired devices keep their access.
      </p>
      <button type="button" class="button" disabled={busy} onClick={rotate}>
        Rotate key
      </button>
      {isRotated && !busy && !error && (
        <p class="notice ok" role="status">
          The key was replaced. The old one no longer works.
        </p>
      )}
      <Failure error={error} />
    </Card>
  );
}
