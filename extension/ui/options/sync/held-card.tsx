// The cards in which the owner accepts or declines what sync has held: removed privacy lines, and notes.
import "./held.css";
import type { JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Confirm, Row } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import type { HeldChange } from "../../../background/features/sync/held-changes";
import { t } from "../../../i18n/messages";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { settingLabel } from "../settings/settings-form";

const LABELS = {
  settings: {
    title: t("held-lines"),
    detail: t("held-lines-detail"),
    accept: t("held-line-accept"),
    decline: t("held-line-keep"),
    declineAll: t("held-lines-keep-all"),
  },
  memory: {
    title: t("held-notes"),
    detail: t("held-notes-detail"),
    accept: t("held-note-accept"),
    decline: t("held-note-decline"),
    declineAll: t("held-notes-decline-all"),
  },
};

export function HeldCard({
  kind,
  held,
}: {
  kind: keyof typeof LABELS;
  held: HeldChange[];
}): JSX.Element | null {
  const { act, busy, error } = useAction();
  const changes = held.filter((change) => change.kind === kind);
  if (changes.length === 0) return null;
  const { title, detail, accept, decline, declineAll } = LABELS[kind];
  const resolve = (chosen: HeldChange[], isAccepted: boolean) =>
    act(() => worker.sync.resolveHeld(kind, chosen, isAccepted));
  return (
    <Card title={title} error={error}>
      <p class="muted">{detail}</p>
      <ul class="rows held-changes" aria-label={title}>
        {changes.map((change) => (
          // A note that changes gets a new row, so that a first press does not count for other words.
          <Row
            key={JSON.stringify(change)}
            title={change.text}
            detail={[kind === "settings" ? settingLabel(change.place) : change.place || t("every-site")]}
          >
            <Button label={decline} disabled={busy} onClick={() => resolve([change], false)} />
            <Confirm label={accept} onConfirm={() => resolve([change], true)} />
          </Row>
        ))}
      </ul>
      {changes.length > 1 && (
        <div class="buttons">
          <Button label={declineAll} disabled={busy} onClick={() => resolve(changes, false)} />
          {kind === "settings" && (
            <Confirm
              key={changes.length}
              label={t("held-lines-accept-all")}
              onConfirm={() => resolve(changes, true)}
            />
          )}
        </div>
      )}
    </Card>
  );
}
