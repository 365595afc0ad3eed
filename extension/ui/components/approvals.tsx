// What agents wait for the owner to approve or answer, and the small window that shows it.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Failure, useAction, useLoaded } from "../../../web/ui/parts";
import { QuestionList } from "../../../web/ui/questions";
import type { Status } from "../../shared/status";
import { Brand } from "./form";
import { useStatus, worker } from "./worker-client";

export function Approvals({ status, onEmpty }: { status: Status; onEmpty?(): void }): JSX.Element {
  const { value, error: unread } = useLoaded(async () => worker.approvals.list(), [status.revision]);
  const { act, error } = useAction();
  useEffect(() => {
    if (value?.length === 0) onEmpty?.();
  }, [value]);
  return (
    <>
      <QuestionList
        questions={value ?? []}
        decide={(id, answer) => act(() => worker.approvals.answer(id, answer))}
      />
      <Failure error={error ?? unread} />
    </>
  );
}

export function ApprovalWindow(): JSX.Element {
  const status = useStatus();
  return (
    <main class="stack">
      <header>
        <Brand />
        <h1>An agent is waiting for you</h1>
      </header>
      {status ? <Approvals status={status} onEmpty={() => window.close()} /> : <p class="muted">Loading…</p>}
    </main>
  );
}
