// Shows the questions and approvals that agents are waiting on, and passes each answer to `decide`.
import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { MAX_TEXT_CHARS } from "../relay/protocol/control";
import type { Question } from "../relay/protocol/supervision";
import { Button } from "./button";
import { formatCountdown, useCountdown } from "./countdown";

type Decide = (id: string, answer: boolean | string) => void;

const BUTTON_LABELS: Record<Question["kind"], [no: string, yes: string]> = {
  approve: ["Deny", "Approve"],
  question: ["Decline", "Answer"],
  turn: ["Skip", "Done"],
};

function QuestionForm({ question, decide }: { question: Question; decide: Decide }): JSX.Element {
  const { id, kind, title, detail, expiresAt } = question;
  const heading = useId();
  const [text, setText] = useState("");
  const secondsLeft = useCountdown(new Date(expiresAt).toISOString());
  const isQuestion = kind === "question";
  const [no, yes] = BUTTON_LABELS[kind];
  const submit = (event: Event) => {
    event.preventDefault();
    decide(id, isQuestion ? text.trim() : true);
  };
  return (
    <form class="question" aria-labelledby={heading} onSubmit={submit}>
      <strong id={heading} dir="auto">
        {title}
      </strong>
      {detail && <p dir="auto">{detail}</p>}
      {isQuestion && (
        <input
          class="input"
          aria-label="Your answer"
          autocomplete="off"
          maxLength={MAX_TEXT_CHARS}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      )}
      <div class="buttons">
        <span class="hint">{secondsLeft > 0 && `${formatCountdown(secondsLeft)} left`}</span>
        <Button label={no} onClick={() => decide(id, false)} />
        <Button label={yes} variant="primary" type="submit" disabled={isQuestion && !text.trim()} />
      </div>
    </form>
  );
}

export function QuestionList({ questions, decide }: { questions: Question[]; decide: Decide }): JSX.Element {
  return (
    <div class="questions" aria-live="polite">
      {questions.map((question) => (
        <QuestionForm key={question.id} question={question} decide={decide} />
      ))}
    </div>
  );
}
