// The Settings section's cards for paired devices and for this browser's device key.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure } from "../../../../web/ui/components";
import type { Status } from "../../../shared/status";
import { DeviceList } from "../../components/device-list";
import { Card } from "../../components/layout";
import { useSender } from "../../components/worker-client";

export function DevicesCard({ status }: { status: Status }): JSX.Element {
  const { send, busy, error } = useSender();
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
          onClick={() => send({ type: "revoke-all" })}
        >
          Revoke all
        </button>
      )}
      <Failure error={error} />
    </Card>
  );
}

export function DeviceKeyCard(): JSX.Element {
  const { send, busy, error } = useSender();
  const [isRotated, setIsRotated] = useState(false);
  const rotate = async () => setIsRotated(Boolean(await send({ type: "rotate-key" })));
  return (
    <Card title="Device key">
      <p class="muted">
        This browser proves itself to the server with a secret key. Rotate it if this profile may have been
        copied. Paired devices keep their access.
      </p>
      <button type="button" class="button" disabled={busy} onClick={rotate}>
        Rotate key
      </button>
      {isRotated && !busy && (
        <p class="notice ok" role="status">
          The key was replaced. The old one no longer works.
        </p>
      )}
      <Failure error={error} />
    </Card>
  );
}
