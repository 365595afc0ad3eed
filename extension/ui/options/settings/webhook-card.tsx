// The card where the owner sets, tests and removes the webhook that is told of requests and ended tasks.
import type { JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Failure, Row } from "../../../../web/ui/components";
import { formatTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import type { Status } from "../../../shared/status";
import { useKeptState } from "../../components/edits";
import { inputProps, submitHandler, TextField } from "../../components/form";
import { Card, Loading, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";

export function WebhookCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const { value: webhook, error: loadError } = useLoaded(() => worker.webhook.state(), [status.revision]);
  const [address, setAddress] = useKeptState("webhook address", "");
  const add = submitHandler((read) =>
    act(() => worker.webhook.save(read("address")).then(() => setAddress(""))),
  );
  const { last } = webhook ?? {};
  return (
    <Card title="Notifications" error={error}>
      <p class="muted">
        To have a paired phone ring when an agent needs you or ends its task, tap the bell in its dashboard.
        You can also have each notification posted to a webhook, such as an ntfy topic.
      </p>
      {!webhook && <Loading error={loadError} />}
      {webhook?.host === "" && (
        <form class="stack" onSubmit={add}>
          <TextField
            label="Webhook address"
            name="address"
            placeholder="https://ntfy.sh/your-topic"
            required
            {...inputProps(address, setAddress)}
          />
          <p class="hint">
            That service can read each notification, and so can anyone who guesses an ntfy topic. Choose a
            long, random one.
          </p>
          <div class="buttons">
            <Button label="Add webhook" type="submit" disabled={busy} />
          </div>
        </form>
      )}
      {webhook?.host && (
        <ul class="rows">
          <Row title={webhook.host} detail={["The rest of the address is a secret, and is not shown."]}>
            <Button
              label="Test"
              aria-label="Test webhook"
              disabled={busy}
              onClick={() => act(() => worker.webhook.test())}
            />
            <Button
              label="Remove"
              aria-label="Remove webhook"
              variant="quiet danger"
              onClick={() => act(() => worker.webhook.remove())}
            />
          </Row>
        </ul>
      )}
      {last?.error === null && !busy && (
        <Success>The webhook accepted the last one, {formatTime(last.at)}.</Success>
      )}
      {last?.error && !busy && (
        <Failure error={`The last one failed, ${formatTime(last.at)}. ${last.error}`} />
      )}
    </Card>
  );
}
