// Sums up the past for a conversation's first message: the chat's earlier tasks, and the run's own turns.
import { truncate } from "../../../../web/util/text";
import { cutWithNotice, unwrapUntrusted, wrapUntrusted } from "./prompt";
import type { Run, Turn } from "./run";

const MAX_EARLIER_CHARS = 40_000;
const MAX_DIGEST_CHARS = 60_000;
const MAX_NOTE_CHARS = 4000;
const MAX_ARGUMENT_CHARS = 200;
const NOTE = "Note: ";
const OMITTED = "[Older lines were left out.]";

/** Describes the chat so far. The latest tasks come first for the room, and an answer is marked as untrusted. */
export function describeEarlierTasks({ earlier = [], nonce, budget }: Run): string {
  let room = Math.min(MAX_EARLIER_CHARS, budget / 6);
  const maxChars = room * 0.75;
  const entries: string[] = [];
  for (const { task, messages, status, result, isUntrusted } of earlier.toReversed()) {
    const words = cutWithNotice([task, ...messages].join("\nThen: "), maxChars / 3);
    const answer = wrapUntrusted(
      nonce,
      "your earlier answer",
      cutWithNotice(result, maxChars - words.length),
    );
    const request = isUntrusted
      ? `Someone wrote on a dashboard:\n${wrapUntrusted(nonce, "dashboard", words)}`
      : `The user wrote:\n${words}`;
    const entry = `${request}\nThe task's status was "${status}". Your answer:\n${answer}`;
    room -= entry.length;
    if (room < 0 && entries.length > 0) break;
    entries.unshift(entry);
  }
  if (entries.length === 0) return "";
  const omitted = earlier.length - entries.length;
  return [
    "Earlier in this chat, oldest first. These tasks are over, but the new one may refer to them. The answers are your own words and may quote pages, so they are marked as untrusted.",
    ...(omitted > 0 ? [`[Older tasks left out: ${omitted}.]`] : []),
    ...entries,
  ].join("\n\n");
}

/** A turn as the model's note, and a line for each call. */
function linesOf({ message: { content }, calls }: Turn): string[] {
  const note = Array.isArray(content)
    ? content.flatMap((part) => (part.type === "text" ? part.text : [])).join(" ")
    : content;
  return [
    ...(note.trim() ? [NOTE + cutWithNotice(note.trim(), MAX_NOTE_CHARS)] : []),
    ...calls.map(
      ({ name, args, outcome }) =>
        `- ${truncate(`${name} ${JSON.stringify(args ?? {})}`, MAX_ARGUMENT_CHARS)}: ${outcome}`,
    ),
  ];
}

/** Drops the oldest lines until the rest fit. Calls go before notes, as long as they take a quarter of the room. */
function fitLines(lines: string[], maxChars: number): string[] {
  const kept = lines.filter((line) => line !== OMITTED).map((line) => cutWithNotice(line, maxChars / 2));
  const isCall = (line: string) => !line.startsWith(NOTE);
  while (kept.join("\n").length > maxChars) {
    const dropsCall = kept.filter(isCall).join("\n").length > maxChars / 4;
    kept.splice(
      kept.findIndex((line) => isCall(line) === dropsCall),
      1,
    );
  }
  return kept.length < lines.length ? [OMITTED, ...kept] : kept;
}

const answersIn = (turns: Turn[]): string[] =>
  turns
    .flatMap(({ calls }) => calls)
    .filter(({ isUserInput }) => isUserInput)
    .map(({ args, output }) => `To your question ${truncate(JSON.stringify(args), 500)}: ${output}`);

/** Keeps what is worth keeping of turns that the run is about to forget. */
export function addToDigest(run: Run, turns: Turn[]): void {
  run.digest = fitLines([...run.digest, ...turns.flatMap(linesOf)], MAX_DIGEST_CHARS);
  run.answers = [...(run.answers ?? []), ...answersIn(turns)];
}

/** Describes the run so far: all the user's words, the model's notes and steps, and the latest results. */
export function describeProgress({ view, nonce, budget, digest, turns, answers = [] }: Run): string {
  const messages = (view.messages ?? []).filter(({ isRead }) => isRead).map(({ text }) => text);
  const allAnswers = [...answers, ...answersIn(turns)];
  const lines = fitLines([...digest, ...turns.flatMap(linesOf)], Math.min(MAX_DIGEST_CHARS, budget / 4));
  const calls = turns.at(-1)?.calls.filter(({ isUserInput }) => !isUserInput) ?? [];
  const results = calls.map(
    ({ name, output = "" }) =>
      `${name}: ${cutWithNotice(unwrapUntrusted(nonce, output), budget / 4 / calls.length)}`,
  );
  const section = (heading: string, items: string[], source?: string) => {
    const text = items.join("\n");
    return text ? `${heading}\n${source ? wrapUntrusted(nonce, source, text) : text}` : [];
  };
  return [
    section("The user has written since, oldest first:", messages),
    section("The user's answers:", allAnswers),
    section(
      "You have begun the task. These notes and steps replace the conversation so far:",
      lines,
      "your notes",
    ),
    section("The results of your latest calls:", results, "tool"),
  ]
    .flat()
    .join("\n\n");
}
