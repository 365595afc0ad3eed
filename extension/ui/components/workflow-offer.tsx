// Offers a completed run's steps to its site's map. The owner names them here, and reviews them under Site maps.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction, useLoaded } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import { FormButtons, submitHandler } from "./form";
import { worker } from "./worker-client";

const MAX_NAME_CHARS = 100;

interface WorkflowOfferProps {
  sessionId: string;
  revision: number;
  /** Shows the review. */
  onDrafted(): unknown;
}

export function WorkflowOffer({ sessionId, revision, onDrafted }: WorkflowOfferProps): JSX.Element | null {
  const site = useLoaded(() => worker.workflows.siteFor(sessionId), [sessionId, revision]).value;
  const { act, busy, error } = useAction();
  const [isOpen, setIsOpen] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), [isOpen]);
  if (!site) return null;
  if (!isOpen)
    return (
      <div class="buttons">
        <Button label={t("workflow-offer")} onClick={() => setIsOpen(true)} />
      </div>
    );
  const offer = submitHandler((read) =>
    act(async () => {
      await worker.workflows.offer(sessionId, read("name"));
      setIsOpen(false);
      await onDrafted();
    }),
  );
  return (
    <form class="stack" onSubmit={offer}>
      <label class="field">
        <span>{t("workflow-name", { site })}</span>
        <input
          ref={input}
          class="input"
          name="name"
          placeholder={t("workflow-name-placeholder")}
          autocomplete="off"
          required
          maxLength={MAX_NAME_CHARS}
        />
      </label>
      <p class="hint">{t("workflow-offer-hint")}</p>
      <Failure error={error} />
      <FormButtons label={t("review-workflow")} busy={busy} onCancel={() => setIsOpen(false)} />
    </form>
  );
}
