// Follows a link to one request, `#browser=ID&request=ID`, which is what a notification opens.
import { useEffect, useRef, useState } from "preact/hooks";
import { NO_AGENTS, type Question } from "../relay/protocol/supervision";
import { useListener } from "../ui/hooks";
import type { MirrorHandle } from "../ui/mirror/use-mirror";
import type { Controls } from "./use-control";

export interface RequestLink {
  browserId: string;
  requestId: string | undefined;
}

/** Reads the link, and removes it from the address, so that a reload does not take control again. */
function takeRequestLink(): RequestLink | undefined {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const browserId = fragment.get("browser")?.trim();
  if (!browserId) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  return { browserId, requestId: fragment.get("request")?.trim() || undefined };
}

/** Gives the link that this page was last opened with, and a function that forgets it. */
export function useRequestLink(): [RequestLink | undefined, forget: () => void] {
  const [link, setLink] = useState(takeRequestLink);
  useListener(window, "hashchange", () => setLink(takeRequestLink()));
  return [link, () => setLink(undefined)];
}

/** Shows a question's page, and takes control if it is a hand-over. */
export function openQuestion({ id, kind, isShown }: Question, send: Controls["send"]): void {
  if (isShown === false) send({ type: "show-question", id });
  if (kind === "turn") send({ type: "take" });
}

/** Opens the link's request once it arrives. Returns true if the browser has listed its questions without it. */
export function useLinkedRequest(
  link: RequestLink | undefined,
  { supervision: { questions }, status }: MirrorHandle,
  send: Controls["send"],
): boolean {
  const opened = useRef<RequestLink>(undefined);
  const question = questions.find(({ id }) => id === link?.requestId);
  const canSend = status.control !== "unavailable";
  useEffect(() => {
    if (!question || !canSend || opened.current === link) return;
    opened.current = link;
    openQuestion(question, send);
  }, [link, question?.id, canSend]);
  return (
    Boolean(link?.requestId) && !question && opened.current !== link && questions !== NO_AGENTS.questions
  );
}
