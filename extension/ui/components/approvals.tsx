// Lists the approvals and questions that agents are waiting on, for the owner to answer.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Failure } from "../../../web/ui/components";
import { QuestionList } from "../../../web/ui/questions";
import { useAction, useLoaded } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { worker } from "./worker-client";

export function Approvals({ status, onEmpty }: { status: Status; onEmpty?(): void }): JSX.Element {
  const { value, error: loadError } = useLoaded(async () => worker.approvals.list(), [status.revision]);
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
      <Failure error={error ?? loadError} />
    </>
  );
}
