// Writes the notifications for requests and ended tasks. It takes only what viewers may already see.
import { MAX_BODY_CHARS, MAX_TITLE_CHARS, type NotificationContent } from "../../../web/relay/protocol/push";
import type { Question } from "../../../web/relay/protocol/supervision";
import type { Task } from "../../../web/relay/protocol/tasks";
import { toLine } from "../../../web/util/text";
import { DAY_MS } from "../../../web/util/time";
import { t } from "../../i18n/worker-messages";

const TEST_LIFETIME_MS = 60_000;
const MAX_NAME_CHARS = 40;

/** A notification on its way. It is not delivered after `expiresAt`. */
export interface Message {
  kind: "request" | "task" | "test";
  content: NotificationContent;
  expiresAt: number;
}

export type EndedTask = Pick<Task, "id" | "status" | "result" | "isHidden"> & { agent: string };

const NOTIFIED_ENDINGS: Task["status"][] = ["completed", "partial", "failed"];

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
  const { id, kind, title, detail, expiresAt, agent = t("an-agent") } = question;
  const heading = t("request-title", { kind, agent: toLine(agent, MAX_NAME_CHARS) });
  // A hand-over's title says no more than the heading does.
  const body = kind === "turn" ? detail : `${title} ${detail}`;
  return { kind: "request", expiresAt, content: { ...write(id, heading, body, browserName), requestId: id } };
}

/** Says of a request that viewers may not see only that it is there, as a dashboard does. */
export function ownerRequestMessage({ id, expiresAt }: Question, browserName: string): Message {
  const body = t("owner-request-body");
  const content = write(id, t("owner-request-title"), body, browserName);
  return { kind: "request", expiresAt, content };
}

/** Returns undefined for a task that a person stopped, since they know. */
export function taskMessage(task: EndedTask, browserName: string): Message | undefined {
  if (!NOTIFIED_ENDINGS.includes(task.status)) return undefined;
  const title = t("task-ended-title", { status: task.status, agent: toLine(task.agent, MAX_NAME_CHARS) });
  const body = task.isHidden ? t("hidden-task-body") : task.result;
  return { kind: "task", expiresAt: Date.now() + DAY_MS, content: write(task.id, title, body, browserName) };
}

export function testMessage(browserName: string): Message {
  const body = t("test-notification-body");
  const content = write("test", t("test-notification-title"), body, browserName);
  return { kind: "test", expiresAt: Date.now() + TEST_LIFETIME_MS, content };
}
