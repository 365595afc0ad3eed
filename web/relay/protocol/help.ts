// The messages of a help link, whose holder helps an agent with one request.
import * as z from "zod/mini";
import { Question } from "./supervision";

/** Tells the source which device this is, by a random secret that the device keeps. */
export const HelpHello = z.object({
  type: z.literal("help-hello"),
  device: z.string().check(z.minLength(16), z.maxLength(64)),
});

export const HelpState = z.enum([
  /** The source waits for a `help-hello`. */
  "identify",
  /** Another device has given input, and so has the link for good. */
  "claimed",
  /** The link is open on a device that has given no input, or in another tab of this one. `take` moves it. */
  "open-elsewhere",
  /** The owner has stopped sharing, or ended remote control. */
  "stopped",
  /** The request's tab is shared with the holder. */
  "shown",
  /** Someone else is using the browser. `take` tries again. */
  "busy",
  /** The owner has locked sharing to another tab. */
  "locked",
  /** The tab is on a page that the agent may not use, or that is not shared. */
  "off-site",
  /** The tab has no web page, as when a pop-up has just opened. */
  "blank",
  /** The request has no tab, or its tab was closed. */
  "no-tab",
  /** The holder has ended the request in one of these three ways. */
  "done",
  "skipped",
  "answered",
  /** The request has ended otherwise. */
  "ended",
]);
export type HelpState = z.infer<typeof HelpState>;

/** All that a link's holder is told, apart from the page. */
export const HelpStatus = z.object({
  type: z.literal("help"),
  state: HelpState,
  /** Only for the device that has the link, while it may answer. */
  request: z.optional(Question),
});
export type HelpStatus = z.infer<typeof HelpStatus>;
