// Shows the questions and approvals that agents are waiting on, and passes each answer to `decide`.

import type { JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { MAX_TEXT_CHARS } from "../relay/protocol/control";
import type { Question } from "../relay/protocol/supervision";
import { Button, dropRepeatedClick } from "./button";
import { formatCountdown, useCountdown } from "./countdown";

interface Actions {
  decide(id: string, answer: boolean | string): void;
  /** Shows a question's page in the mirror. */
  show?(question: Question): void;
  /** Takes control for a hand-over. Left out where that is not possible or not needed. */
  takeOver?(question: Question): void;
}

const BUTTON_LABELS: Record<Question["kind"], [no: string, yes: string]> = {
  approve: [t("deny"), t("approve")],
  question: [t("decline"), t("answer")],
  turn: [t("skip"), t("done")],
};

function QuestionForm(props: Actions & { question: Question; isInView: boolean }): JSX.Element {
  const { question, isInView, decide, show, takeOver } = props;
  const { id, kind, title, quoteLine, expiresAt, agent, page, choices = [], isShown } = question;
  const lines = question.detail.split("\n");
  const [detail, quote] = [
    lines.slice(0, quoteLine).join("\n"),
    lines.slice(quoteLine ?? lines.length).join("\n"),
  ];
  const heading = useId();
  const form = useRef<HTMLFormElement>(null);
  const [text, setText] = useState("");
  const secondsLeft = useCountdown(new Date(expiresAt).toISOString());
  const isQuestion = kind === "question";
  const offersControl = kind === "turn" && takeOver;
  const [no, yes] = BUTTON_LABELS[kind];
  useEffect(() => {
    if (isInView) form.current?.scrollIntoView({ block: "nearest" });
  }, [isInView]);
  const submit = (event: Event) => {
    event.preventDefault();
    decide(id, isQuestion ? text.trim() : true);
  };
  return (
    <form class={`question question-${kind}`} aria-labelledby={heading} ref={form} onSubmit={submit}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long text scrolls */}
      <div class="question-text" tabIndex={0}>
        <strong id={heading} dir="auto">
          {kind === "turn" ? t("your-turn") : title}
        </strong>{" "}
        {detail && <p dir="auto">{detail}</p>}
        {quote && <pre>{quote}</pre>}
      </div>
      {choices.length > 0 && (
        <div class="buttons question-choices">
          {choices.map((choice) => (
            <Button key={choice} label={choice} dir="auto" onClick={() => decide(id, choice)} />
          ))}
        </div>
      )}
      {isQuestion && (
        <input
          class="input"
          aria-label={t("your-answer")}
          placeholder={choices.length > 0 ? t("other-answer-placeholder") : t("answer-placeholder")}
          autocomplete="off"
          enterKeyHint="send"
          maxLength={MAX_TEXT_CHARS}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      )}
      <div class="question-footer">
        <div class="hint">
          {page && (
            <div class="clip" title={page}>
              {page.replace(/^https:\/\/|\/$/g, "")}
            </div>
          )}
          <div class="question-asker">
            {agent && <bdi class="clip">{agent}</bdi>}
            {secondsLeft > 0 && (
              <span aria-live="off">{t("time-left", { time: formatCountdown(secondsLeft) })}</span>
            )}
          </div>
        </div>
        <div class="buttons">
          {show && isShown === false && !offersControl && (
            <Button label={t("show-page")} variant="quiet" onClick={() => show(question)} />
          )}
          <Button label={no} onClick={() => decide(id, false)} />
          <Button
            label={yes}
            variant={offersControl ? undefined : "primary"}
            type="submit"
            disabled={isQuestion && !text.trim()}
          />
          {offersControl && (
            <Button label={t("take-over")} variant="primary" onClick={() => takeOver(question)} />
          )}
        </div>
      </div>
    </form>
  );
}

interface Props extends Actions {
  questions: Question[];
  /** The question to scroll to. By default it is the one whose page is shown, or else the first. */
  wantedId?: string;
}

export function QuestionList({ questions, wantedId, ...actions }: Props): JSX.Element {
  const inView =
    questions.find(({ id }) => id === wantedId) ?? questions.find(({ isShown }) => isShown) ?? questions[0];
  return (
    <div class="questions" aria-live="polite" onClickCapture={dropRepeatedClick}>
      {questions.map((question) => (
        <QuestionForm key={question.id} question={question} isInView={question === inView} {...actions} />
      ))}
    </div>
  );
}
