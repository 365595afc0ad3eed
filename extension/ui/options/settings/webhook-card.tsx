// The card where the owner sets, tests and removes the webhook that is told of requests and ended tasks.
import type { JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { formatTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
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
    <Card title={t("notifications")} error={error}>
      <p class="muted">{t("webhook-detail")}</p>
      {!webhook && <Loading error={loadError} />}
      {webhook?.host === "" && (
        <form class="stack" onSubmit={add}>
          <TextField
            label={t("webhook-address")}
            name="address"
            placeholder="https://ntfy.sh/your-topic"
            required
            {...inputProps(address, setAddress)}
          />
          <p class="hint">{t("webhook-hint")}</p>
          <div class="buttons">
            <Button label={t("add-webhook")} type="submit" disabled={busy} />
          </div>
        </form>
      )}
      {webhook?.host && (
        <ul class="rows">
          <Row title={webhook.host} detail={[t("webhook-secret")]}>
            <Button
              label={t("test")}
              aria-label={t("test-webhook")}
              disabled={busy}
              onClick={() => act(() => worker.webhook.test())}
            />
            <Confirm
              label={t("remove")}
              name={t("remove-webhook")}
              onConfirm={() => act(() => worker.webhook.remove())}
            />
          </Row>
        </ul>
      )}
      {last?.error === null && !busy && (
        <Success>{t("webhook-accepted", { time: formatTime(last.at) })}</Success>
      )}
      {last?.error && !busy && (
        <Failure error={t("delivery-failed", { time: formatTime(last.at), error: last.error })} />
      )}
    </Card>
  );
}
