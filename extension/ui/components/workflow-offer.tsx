// Offers a completed run's steps to its site's map. The owner names them here, and reviews them under Site maps.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction, useLoaded } from "../../../web/ui/use-async";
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
        <Button label="Add these steps to the site’s map…" onClick={() => setIsOpen(true)} />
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
        <span>What do these steps do on {site}?</span>
        <input
          ref={input}
          class="input"
          name="name"
          placeholder="Find an order"
          autocomplete="off"
          required
          maxLength={MAX_NAME_CHARS}
        />
      </label>
      <p class="hint">
        The task, the result and whatever was typed are left out. Nothing is kept or published until you have
        reviewed the map.
      </p>
      <Failure error={error} />
      <FormButtons label="Review the workflow" busy={busy} onCancel={() => setIsOpen(false)} />
    </form>
  );
}
