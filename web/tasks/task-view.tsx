// The chat with the autopilot, for the side panel and the dashboard, and its short form for the popup.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/messages";
import type { Task, TaskBoard } from "../relay/protocol/tasks";
import { Button } from "../ui/button";
import { ChatLog } from "./chat-log";
import { Composer } from "./composer";
import { EarlierTask, TaskCard } from "./task-card";
import { type DraftStore, useDraft } from "./use-draft";

type Board = Omit<TaskBoard, "readiness">;

interface Props {
  board: Board;
  drafts: DraftStore;
  send(id: string, text: string): void;
  /** Both are undefined while the browser cannot be reached. */
  stop: (() => void) | undefined;
  newChat: (() => void) | undefined;
  /** Why nothing can be sent. */
  blockedReason?: ComponentChildren;
  /** Leaves out the form, for someone who cannot make it work. */
  hidesForm?: boolean;
  /** Shows only the form and the latest task under it. */
  isBrief?: boolean;
  /** Shown beside the form's buttons. */
  tools?: ComponentChildren;
  /** Shown above the tasks. */
  leading?: ComponentChildren;
  /** Keeps `leading` in view instead of the latest task. */
  showsLeading?: boolean;
  /** Shown in place of the tasks of an empty chat. */
  empty?: ComponentChildren;
  /** Shown below the latest task. */
  belowLatest?: ComponentChildren;
  /** Shown next to the form, where it does not scroll away. */
  children?: ComponentChildren;
}

/** Splits the tasks into those that are shown in full, oldest first, and the rest, newest first. */
export function splitTasks({ latest, earlier, chat }: Board): { shown: Task[]; folded: Task[] } {
  // The two come in separate messages, so for a moment a task may be in both.
  const tasks = latest ? [latest, ...earlier.filter(({ id }) => id !== latest.id)] : earlier;
  const isShown = (task: Task) =>
    task.isInChat || (task === latest && task.startedAt >= (chat?.startedAt ?? 0));
  return { shown: tasks.filter(isShown).reverse(), folded: tasks.filter((task) => !isShown(task)) };
}

/** Says what a message will not do that its sender may expect. */
function composerHint({ latest, chat }: Board, shown: Task[]): string | undefined {
  if (!chat) return latest ? t("chat-unsupported") : undefined;
  if (latest?.status === "running") return chat.canSteer ? undefined : t("chat-cannot-steer");
  return shown.some(({ isInChat, isHidden }) => isInChat && isHidden) ? t("chat-has-hidden") : undefined;
}

export function TaskView(props: Props): JSX.Element {
  const { board, stop, newChat, blockedReason, hidesForm, isBrief, tools, children } = props;
  const { latest, chat } = board;
  const draft = useDraft(props.drafts, board);
  const [focusCount, setFocusCount] = useState(0);
  const [sentCount, setSentCount] = useState(0);
  const { shown, folded } = splitTasks(board);
  const isRunning = latest?.status === "running";
  const isSteering = isRunning && chat?.canSteer;
  const chatSize = chat?.size ?? 0;

  const send = () => {
    props.send(draft.markSent(), draft.text.trim());
    setSentCount(sentCount + 1);
  };
  const reuse = (text: string) => {
    draft.set(draft.text.trim() && draft.text !== text ? `${draft.text}\n${text}` : text);
    setFocusCount(focusCount + 1);
  };
  const startNewChat = () => {
    newChat?.();
    setFocusCount(focusCount + 1);
  };
  const onReuse = hidesForm ? undefined : reuse;
  const card = (task: Task) => (
    <TaskCard
      key={task.id}
      task={task}
      isLatest={task === latest}
      isOutsideChat={chat !== undefined && !task.isInChat}
      onReuse={onReuse}
    />
  );

  const hint = !blockedReason && composerHint(board, shown);
  const followUpPlaceholder = chatSize > 0 ? t("chat-placeholder") : t("task-placeholder");
  const newChatButton = chat && (chatSize > 0 || shown.length > 0) && !isRunning && (
    <Button label={t("new-chat")} variant="quiet" disabled={!newChat} onClick={startNewChat} />
  );
  const stopButton = isRunning && (
    <Button label={t("stop")} variant="danger" disabled={!stop} onClick={stop} />
  );
  const form = hidesForm ? (
    stopButton
  ) : (
    <Composer
      draft={draft.text}
      onInput={draft.set}
      send={blockedReason || (isRunning && !isSteering) ? undefined : send}
      sendLabel={isSteering ? t("chat-send") : t("run-task")}
      placeholder={isSteering ? t("chat-steer-placeholder") : followUpPlaceholder}
      focusCount={focusCount}
      tools={(tools || newChatButton) && [tools, newChatButton]}
    >
      {stopButton}
    </Composer>
  );
  const notices = (
    <>
      {blockedReason && <div class="notice blocked-reason">{blockedReason}</div>}
      {hint && <p class="hint">{hint}</p>}
    </>
  );

  if (isBrief)
    return (
      <div class="tasks">
        {form}
        {chatSize > 0 && !isRunning && <p class="hint">{t("chat-follows-up", { count: chatSize })}</p>}
        {notices}
        {children}
        {shown.filter((task) => task === latest).map(card)}
      </div>
    );

  const unlistedCount = chatSize - shown.filter(({ isInChat }) => isInChat).length;
  return (
    <div class="tasks chat">
      <ChatLog isNewestFirst={props.showsLeading ?? false} jumpCount={sentCount}>
        {props.leading}
        {folded.length > 0 && (
          <section aria-label={t("earlier-tasks")}>
            <details class="disclosure">
              <summary>{t("earlier-tasks")}</summary>
              {folded.map((task) => (
                <EarlierTask key={task.id} task={task} onReuse={onReuse} />
              ))}
            </details>
          </section>
        )}
        {chat && chat.dropped > 0 && <p class="notice">{t("chat-dropped", { count: chat.dropped })}</p>}
        {unlistedCount > 0 && <p class="notice">{t("chat-unlisted", { count: unlistedCount })}</p>}
        {shown.length > 0 ? shown.map(card) : props.empty}
        {latest && shown.includes(latest) && props.belowLatest}
      </ChatLog>
      <div class="chat-prompts">{children}</div>
      {notices}
      {form}
    </div>
  );
}
