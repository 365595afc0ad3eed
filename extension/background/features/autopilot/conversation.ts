// The messages that a run sends to its model. They are only ever appended to, since providers cache a request's
// prefix and bind signed thinking to it. One that outgrows its budget is replaced by a new conversation.
import type { ModelMessage, ToolResultPart } from "ai";
import { hashJson } from "../../../shared/canonical-json";
import { addToDigest, describeEarlierTasks, describeProgress } from "./digest";
import type { ModelReply } from "./model";
import { FILLER_REPLY, IMAGE_CHARS } from "./model-request";
import type { Conversation, Run, RunCall, Turn } from "./run";

/** The base64 of a conversation's images, which shares the 10 MB of `chrome.storage.session`. */
export const MAX_IMAGE_CHARS = 3_000_000;
const IMAGE_TYPE = "image/jpeg";
const MIN_BUDGET_CHARS = 6000;
/** The share of the budget at which the model is told to take notes. */
const NEARLY_FULL = 0.8;
const NEARLY_FULL_NOTICE =
  "This conversation will soon be shortened to your notes. Write in your next reply what you still need from it.";
const CUT_OFF_NOTICE =
  "Your last reply reached the length limit and was cut off. The user has not seen it, and none of its calls ran. Reply again, much more briefly, and split long input over several calls.";
const NO_IMAGE_NOTICE = "The screenshot could not be sent to you. Read the page as text.";

/** What there is to tell the model before its next reply. */
export interface Observation {
  /** A hash of what precedes the messages: the model, the system prompt and the tools. */
  setup: string;
  /** The page, marked as untrusted. */
  page: string;
  knowledge: string[];
  warning?: string;
}

const join = (parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");
const imagesOf = (turn: Turn | undefined): string[] => turn?.calls.flatMap(({ image }) => image ?? []) ?? [];
const assistantText = (text: string): Turn["message"] => ({
  role: "assistant",
  content: [{ type: "text", text }],
});

export const messagesOf = ({ conversation }: Run): ModelMessage[] =>
  conversation?.messages.map((json) => JSON.parse(json)) ?? [];

/** Makes a reply the run's latest turn. Of one that was cut off or declined, only the text is kept. */
export function addReply(run: Run, { message, text, calls, isCutOff, isRefused }: ModelReply): Turn {
  addToDigest(run, run.turns);
  const turn: Turn =
    message && calls.length > 0 && !isCutOff && !isRefused
      ? { message, calls }
      : { message: assistantText(text.trim() || FILLER_REPLY), calls: [], isCutOff };
  run.turns = [turn];
  return turn;
}

/** Appends the latest turn, the page and the user's unread messages, or starts anew if they do not fit. */
export function addObservation(run: Run, observation: Observation): void {
  const { conversation: current, view } = run;
  const unread = view.messages?.filter(({ isRead }) => !isRead) ?? [];
  const words = unread.map(({ text }) => `The user has just written:\n${text}`);
  const next = current?.setup === observation.setup ? extend(run, current, observation, words) : undefined;
  // A conversation whose first message nearly fills the budget would otherwise start anew at every turn.
  const fits = next && next.chars <= Math.max(run.budget, 1.5 * next.openingChars);
  run.conversation = fits && next.imageChars <= MAX_IMAGE_CHARS ? next : begin(run, observation, words);
  for (const message of unread) message.isRead = true;
  for (const turn of run.turns) {
    turn.isReported = true;
    for (const call of turn.calls) call.image = undefined;
  }
}

/** Ends a conversation that the model found too long, and halves the budget. False if it can get no shorter. */
export function shrinkBudget(run: Run): boolean {
  const { chars = 0, openingChars = 0 } = run.conversation ?? {};
  if (run.budget <= MIN_BUDGET_CHARS && chars <= openingChars) return false;
  run.budget = Math.max(MIN_BUDGET_CHARS, Math.floor(Math.min(run.budget, chars) / 2));
  run.conversation = undefined;
  return true;
}

/** Replaces the images that the model has not yet answered with a notice. False if there are none. */
export function removeNewImages(run: Run): boolean {
  const { conversation } = run;
  const from = conversation?.unansweredFrom ?? 0;
  const unanswered = conversation?.messages.slice(from) ?? [];
  const replaceImage = (_: string, value: { mediaType?: string } | null) =>
    value?.mediaType === IMAGE_TYPE ? { type: "text", text: NO_IMAGE_NOTICE } : value;
  const replaced = unanswered.map((json) => {
    const message: ModelMessage = JSON.parse(json);
    return message.role === "assistant" ? json : JSON.stringify(message, replaceImage);
  });
  conversation?.messages.splice(from, replaced.length, ...replaced);
  return replaced.some((json, index) => json !== unanswered[index]);
}

function begin(run: Run, observation: Observation, words: string[]): Conversation {
  const { nonce, view, turns } = run;
  const turn = turns.at(-1);
  const conversation: Conversation = {
    setup: observation.setup,
    messages: [],
    unansweredFrom: 0,
    chars: 0,
    openingChars: 0,
    imageChars: 0,
    knowledge: [],
  };
  const text = join([
    `Today is ${new Date(view.startedAt).toDateString()}. Untrusted text is in tags named untrusted-${nonce}.`,
    describeEarlierTasks(run),
    `The task:\n${view.task}`,
    describeProgress(run),
    describeNews(conversation, observation),
    turn?.isCutOff && CUT_OFF_NOTICE,
    ...words,
  ]);
  const images = imagesOf(turn);
  const parts = images.map((image) => ({ type: "image", image, mediaType: IMAGE_TYPE }) as const);
  append(
    conversation,
    { role: "user", content: parts.length ? [...parts, { type: "text", text }] : text },
    images,
  );
  return { ...conversation, openingChars: conversation.chars };
}

function extend(run: Run, current: Conversation, observation: Observation, words: string[]): Conversation {
  const conversation = structuredClone(current);
  const turn = run.turns.find(({ isReported }) => !isReported);
  // With no new turn, as after a restart, the warning has been given already.
  let news = describeNews(conversation, turn ? observation : { ...observation, warning: undefined });
  if (turn) {
    conversation.unansweredFrom = conversation.messages.length;
    append(conversation, turn.message);
  }
  if (turn?.calls.length) {
    const isPageNew = conversation.page !== current.page;
    const warns = !conversation.isNearlyFull && conversation.chars + news.length > NEARLY_FULL * run.budget;
    conversation.isNearlyFull ||= warns;
    const end = join([!isPageNew && "The page is as you last saw it.", news, warns && NEARLY_FULL_NOTICE]);
    const content = turn.calls.map((call) => resultOf(call, call === turn.calls.at(-1) ? end : ""));
    append(conversation, { role: "tool", content }, imagesOf(turn));
    news = "";
  }
  const text = join([news, turn?.isCutOff && CUT_OFF_NOTICE, ...words]);
  if (text || turn?.calls.length === 0) {
    if (!turn || turn.calls.length > 0) append(conversation, assistantText(FILLER_REPLY));
    append(conversation, { role: "user", content: text || "Go on with the task." });
  }
  return conversation;
}

function resultOf({ id, name, output, image }: RunCall, end: string): ToolResultPart {
  const text = join([output, end]);
  return {
    type: "tool-result",
    toolCallId: id,
    toolName: name,
    output: image
      ? {
          type: "content",
          value: [
            { type: "text", text },
            { type: "image-data", data: image, mediaType: IMAGE_TYPE },
          ],
        }
      : { type: "text", value: text },
  };
}

/** Describes the knowledge and the page, unless the conversation has them already, and notes that it now does. */
function describeNews(conversation: Conversation, { page, knowledge, warning }: Observation): string {
  const newKnowledge = knowledge.filter((section) => !conversation.knowledge.includes(hashJson(section)));
  const pageHash = hashJson(page);
  const isPageNew = conversation.page !== pageHash;
  conversation.knowledge.push(...newKnowledge.map(hashJson));
  conversation.page = pageHash;
  return join([...newKnowledge, isPageNew && `The page now:\n${page}`, warning]);
}

/** Adds a message, which holds `images`, and counts its size. */
function append(conversation: Conversation, message: ModelMessage, images: string[] = []): void {
  const json = JSON.stringify(message);
  const imageChars = images.reduce((total, { length }) => total + length, 0);
  conversation.messages.push(json);
  conversation.imageChars += imageChars;
  conversation.chars += json.length - imageChars + images.length * IMAGE_CHARS;
}
