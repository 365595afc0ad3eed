// Remote control: what a viewer with a `control` grant sends, and what the source answers.
import * as z from "zod/mini";
import { ElementPoint, ElementRef } from "../../mirror/protocol/node-ref";
import { FILE_COMMANDS, FileChooser, MAX_UPLOAD_MIB } from "./files";
import { HelpHello, HelpStatus } from "./help";
import { message } from "./messages";
import { PUSH_COMMANDS, PushStatus } from "./push";
import { Activity, MAX_STEP_CHARS, Questions } from "./supervision";
import { EarlierTasks, LatestTask, MAX_TASK_CHARS } from "./tasks";

/** The limit on the text of one command. Longer text is sent in several. */
export const MAX_TEXT_CHARS = 16_384;
export const MAX_PASTE_CHARS = 1_000_000;
export const MAX_URL_CHARS = 8192;
export const Modifier = { Alt: 1, Ctrl: 2, Meta: 4, Shift: 8 } as const;
export const BUTTONS = ["left", "middle", "right"] as const;

const text = (maxLength: number) => z.string().check(z.maxLength(maxLength));
const modifiers = z._default(z.int().check(z.gte(0), z.lte(15)), 0);

const Pointer = message("pointer", {
  action: z.enum(["move", "down", "up", "wheel"]),
  /** The position in the tab's viewport, used only if there is no `spot` or its node is gone. */
  x: z.number(),
  y: z.number(),
  spot: z.optional(ElementPoint),
  button: z._default(z.enum(BUTTONS), "left"),
  clicks: z._default(z.int().check(z.gte(1)), 1),
  deltaX: z._default(z.number(), 0),
  deltaY: z._default(z.number(), 0),
  modifiers,
});
export type Pointer = z.infer<typeof Pointer>;

const Key = message("key", {
  action: z.enum(["down", "up"]),
  key: text(40).check(z.minLength(1)),
  code: z._default(text(40), ""),
  modifiers,
  /** Whether the sender's shortcuts use Meta. If the source's do not match, it swaps Meta and Ctrl. */
  apple: z.optional(z.boolean()),
});
export type Key = z.infer<typeof Key>;

/** The commands that become input to the page. */
const INPUT_COMMANDS = [
  Pointer,
  Key,
  /** Text that was typed, pasted or committed by an input method. */
  message("text", { text: text(MAX_TEXT_CHARS) }),
  /** The text that an input method is still composing. */
  message("compose", { text: text(MAX_TEXT_CHARS) }),
  /** Pasted text. A long one comes in parts, each with the length of those before it. */
  message("paste", {
    text: text(MAX_TEXT_CHARS),
    offset: z._default(z.int(), 0),
    more: z.optional(z.boolean()),
  }),
  /** Sets a date, time or colour input. */
  message("set-value", { input: ElementRef, value: text(100) }),
  /** Selects an option of a `select` element. */
  message("choose", { select: ElementRef, index: z.int().check(z.gte(0)) }),
] as const;
export type InputCommand = z.infer<(typeof INPUT_COMMANDS)[number]>;

/** The commands that pause agents and answer their questions. */
const SUPERVISION_COMMANDS = [
  message("pause-agents", { paused: z.boolean() }),
  message("decide", { id: text(MAX_STEP_CHARS), answer: z.union([z.boolean(), text(MAX_TEXT_CHARS)]) }),
  /** Shows the tab and the control that a question is about. */
  message("show-question", { id: text(MAX_STEP_CHARS) }),
] as const;
export type SupervisionCommand = z.infer<(typeof SUPERVISION_COMMANDS)[number]>;

/** The commands that start, steer and stop the autopilot's tasks. */
const TASK_COMMANDS = [
  message("start-task", { task: text(MAX_TASK_CHARS) }),
  message("stop-task", {}),
  /** Steers the running task, or else starts a follow-up. A message whose `id` was just taken is ignored. */
  message("chat-message", { id: text(MAX_STEP_CHARS), text: text(MAX_TASK_CHARS) }),
  message("new-chat", {}),
] as const;
export type TaskCommand = z.infer<(typeof TASK_COMMANDS)[number]>;

/** The bounds of each side of a phone layout, in CSS pixels. */
export const PHONE_SIDE_PX = { min: 120, max: 2048 };
const phoneSide = z.int().check(z.gte(PHONE_SIDE_PX.min), z.lte(PHONE_SIDE_PX.max));
/** Lays the tab out at a size, or with null at its own again. */
const PhoneLayoutCommand = message("phone-layout", {
  size: z.nullable(z.object({ width: phoneSide, height: phoneSide })),
});
export type PhoneLayoutCommand = z.infer<typeof PhoneLayoutCommand>;

/** The body of a Control frame. */
export const Control = z.discriminatedUnion("type", [
  ...INPUT_COMMANDS,
  ...SUPERVISION_COMMANDS,
  ...TASK_COMMANDS,
  HelpHello,
  ...PUSH_COMMANDS,
  ...FILE_COMMANDS,
  PhoneLayoutCommand,
  /** Takes control of the shared tab. */
  message("take", {}),
  message("release", {}),
  /** Asks for the control that the sender had as `peer` before a connection dropped. */
  message("resume", { peer: z.number() }),
  /** Says that the sender is closing on purpose, so that control is not kept for it. */
  message("leave", {}),
  /** Answers the page's alert, confirm or prompt. */
  message("answer", { accept: z.boolean(), text: z._default(text(MAX_TEXT_CHARS), "") }),
  message("navigate", { url: text(MAX_URL_CHARS) }),
  message("history", { direction: z.enum(["back", "forward", "reload"]) }),
  message("new-tab", { url: text(MAX_URL_CHARS) }),
  message("show-tab", { tabId: z.number() }),
  message("pin", { pinned: z.boolean() }),
]);
export type Control = z.infer<typeof Control>;
/** A command as a sender writes it, where fields that have defaults may be left out. */
export type ControlInit = z.input<typeof Control>;

/** The commands that not every source takes. One that does lists them in its state. */
export const OPTIONAL_COMMANDS: Control["type"][] = ["paste", "set-value", "resume", "leave", "new-tab"];

/** Each reason for which a source refuses a command, with the text that the viewer shows. */
export const REFUSALS = {
  busy: "Someone else is in control.",
  barred: "The owner ended remote control. They can allow it again in the extension.",
  inactive: "Take control first.",
  "no-tab": "There is no tab that can be controlled.",
  "debugger-blocked": "Chrome does not let this tab be controlled.",
  "other-extension":
    "Another extension, such as a password manager, has a frame in this page, so Chrome does not let it be controlled. Reload the page, or have the owner turn that extension off for this site.",
  hidden: "The owner does not share that part of the page.",
  moved: "The page changed before the click arrived, so nothing was clicked.",
  paste: "The owner's clipboard cannot be pasted remotely.",
  "paste-too-long": "Nothing was pasted, since the text is over a million characters long.",
  "no-clipboard": "This browser did not let the dashboard read your clipboard.",
  "no-chooser": "The page is no longer asking for a file.",
  "chooser-unsupported":
    "The page asks for a folder or for access to the disk, which only the owner can give.",
  "file-failed": `The page did not get the file. Try again, with at most ${MAX_UPLOAD_MIB} MiB.`,
  "too-many-tabs": "The browser has too many tabs open.",
  "invalid-url": "That is not a web address.",
  "redacted-url": "Part of that address is hidden from you, so it cannot be opened.",
  "unsafe-scheme": "Only http and https addresses can be opened.",
  private: "The owner does not share that site.",
  locked: "The owner has locked sharing to this tab.",
  "navigate-failed": "The tab cannot go there.",
  "phone-layout-failed": "Chrome did not let the tab be resized.",
  "no-dialog": "This dialog opened before control began. Reload the page to dismiss it.",
  "dispatch-failed": "The page did not take that input.",
  flooded: "The page is not keeping up, so some input was dropped.",
  "owner-paused": "The owner paused agents, and only the owner can resume them.",
  "not-asked": "That question is no longer open.",
  "invalid-task": `A task has from 1 to ${MAX_TASK_CHARS} characters.`,
  "task-running": "Another task is running. Wait for it, or stop it.",
  "no-provider": "The browser has no model yet. Its owner can choose one in the extension's settings.",
  "task-failed": "The browser could not start the task.",
  "no-task": "No task is running.",
  "help-only": "This link does not allow that.",
  invalid: "The browser did not understand that command.",
} as const;
export type Refusal = keyof typeof REFUSALS;

export const MAX_LISTED_TABS = 200;

/** The tabs that the viewer in control can switch to. */
export const TabList = message("tabs", {
  tabs: z
    .array(z.object({ id: z.number(), title: z.string(), url: z.string(), shown: z.boolean() }))
    .check(z.maxLength(MAX_LISTED_TABS)),
  /** Whether the shared tab follows the active one, is pinned by the viewer, or is locked by the owner. */
  mode: z.enum(["follow", "pinned", "locked"]),
});
export type TabList = z.infer<typeof TabList>;

/** The text field with the focus. A masked one has `typedLength` if the controller typed all that it holds. */
const FocusedField = z.object({ node: ElementRef, typedLength: z.optional(z.int().check(z.gte(0))) });
export type FocusedField = z.infer<typeof FocusedField>;

/** The body of a Reply frame. */
export const Reply = z.discriminatedUnion("type", [
  /** Answers a probe. `sequence` is that of the last change sent, and `backlog` the age of the oldest unsent. */
  message("clock", {
    sent: z.number(),
    now: z.number(),
    sequence: z.optional(z.number()),
    backlog: z.optional(z.number()),
  }),
  /** Asks for an `ack`, by which the source measures the viewer's link. */
  message("mark", { position: z.number() }),
  message("refused", { reason: z.string() }),
  message("field", { field: z.nullable(FocusedField) }),
  message("file-chooser", { chooser: z.nullable(FileChooser) }),
  TabList,
  Activity,
  Questions,
  HelpStatus,
  LatestTask,
  EarlierTasks,
  PushStatus,
]);
export type Reply = z.infer<typeof Reply>;
