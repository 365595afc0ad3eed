// Keeps the text that is being typed, until the browser is seen to have taken it.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { TaskBoard } from "../relay/protocol/tasks";

/** Where a draft is kept while its page is closed. */
export interface DraftStore {
  load(): Promise<string>;
  save(text: string): void;
}

export interface Draft {
  text: string;
  set(text: string): void;
  /** Notes that the text is being sent, and returns its id. The same text has the same id until it is taken. */
  markSent(): string;
}

export function useDraft(store: DraftStore, { latest, chat }: Pick<TaskBoard, "latest" | "chat">): Draft {
  const [text, setText] = useState("");
  const pending = useRef<{ id: string; text: string; latestId: string | undefined }[]>([]);
  const set = (next: string) => {
    setText(next);
    store.save(next);
  };
  useLayoutEffect(
    () => void store.load().then((saved) => setText((typed) => typed || saved), console.warn),
    [],
  );
  useLayoutEffect(() => {
    // A source without a chat confirms nothing, so a new task is the only sign.
    const taken = pending.current.findLast(({ id, latestId }) =>
      chat ? chat.acceptedIds.includes(id) : latest && latest.id !== latestId,
    );
    if (!taken) return;
    pending.current = pending.current.slice(pending.current.indexOf(taken) + 1);
    if (text.startsWith(taken.text)) set(text.slice(taken.text.length).trimStart());
  }, [latest?.id, chat?.acceptedIds.join()]);

  const markSent = () => {
    const same = pending.current.find((one) => one.text === text);
    // A dashboard that is served over plain HTTP has no `randomUUID`.
    const id = same?.id ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    pending.current = [...pending.current.filter((one) => one !== same), { id, text, latestId: latest?.id }];
    return id;
  };
  return { text, set, markSent };
}
