// Writes the notifications for requests and ended tasks. It takes only what viewers may already see.
import { MAX_BODY_CHARS, MAX_TITLE_CHARS, type NotificationContent } from "../../../web/relay/protocol/push";
import type { Question } from "../../../web/relay/protocol/supervision";
import type { Task } from "../../../web/relay/protocol/tasks";
import { toLine } from "../../../web/util/text";
import { DAY_MS } from "../../../web/util/time";

const TEST_LIFETIME_MS = 60_000;
const MAX_NAME_CHARS = 40;

/** A notification on its way. It is not delivered after `expiresAt`. */
export interface Message {
  kind: "request" | "task" | "test";
  content: NotificationContent;
  expiresAt: number;
}

export type EndedTask = Pick<Task, "id" | "status" | "result" | "isHidden"> & { agent: string };

const WANTS: Record<Question["kind"], string> = {
  turn: "needs you",
  question: "has a question",
  approve: "needs an approval",
};
const ENDINGS: Partial<Record<Task["status"], string>> = {
  completed: "finished its task",
  partial: "could not finish its task",
  failed: "failed at its task",
};

function write(tag: string, title: string, body: string, browserName: string): NotificationContent {
  // A phone may be paired with several browsers, so the name is never what gets cut.
  const suffix = browserName ? ` · ${toLine(browserName, MAX_NAME_CHARS)}` : "";
  return {
    tag,
    title: toLine(title, MAX_TITLE_CHARS - suffix.length) + suffix,
    body: toLine(body, MAX_BODY_CHARS),
  };
}

export function requestMessage(question: Question, browserName: string): Message {
  const { id, kind, title, detail, expiresAt, agent = "An agent" } = question;
  const heading = `${toLine(agent, MAX_NAME_CHARS)} ${WANTS[kind]}`;
  // A hand-over's title says no more than the heading does.
  const body = kind === "turn" ? detail : `${title} ${detail}`;
  return { kind: "request", expiresAt, content: { ...write(id, heading, body, browserName), requestId: id } };
}

/** Says of a request that viewers may not see only that it is there, as a dashboard does. */
export function ownerRequestMessage({ id, expiresAt }: Question, browserName: string): Message {
  const body = "Only the owner can answer it, at the browser itself.";
  const content = write(id, "An agent is waiting for the owner", body, browserName);
  return { kind: "request", expiresAt, content };
}

/** Returns undefined for a task that a person stopped, since they know. */
export function taskMessage(task: EndedTask, browserName: string): Message | undefined {
  const ending = ENDINGS[task.status];
  if (!ending) return undefined;
  const title = `${toLine(task.agent, MAX_NAME_CHARS)} ${ending}`;
  const body = task.isHidden ? "The owner does not share its details." : task.result;
  return { kind: "task", expiresAt: Date.now() + DAY_MS, content: write(task.id, title, body, browserName) };
}

export function testMessage(browserName: string): Message {
  const body = "You will be told like this when an agent needs you, or ends its task.";
  const content = write("test", "Notifications work", body, browserName);
  return { kind: "test", expiresAt: Date.now() + TEST_LIFETIME_MS, content };
}
