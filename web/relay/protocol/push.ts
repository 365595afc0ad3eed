// Web Push: how a paired device subscribes over the relay, and what the browser then pushes to it.
import * as z from "zod/mini";

export const MAX_TITLE_CHARS = 120;
/** With the title, this stays under the 3 KB that every push service takes, in any script. */
export const MAX_BODY_CHARS = 300;

const text = (maxLength: number) => z.string().check(z.maxLength(maxLength));

/** A subscription, as `PushSubscription.toJSON` gives it. */
export const Subscription = z.object({
  endpoint: text(4096),
  keys: z.object({ p256dh: text(100), auth: text(40) }),
});
export type Subscription = z.infer<typeof Subscription>;

export const PUSH_COMMANDS = [
  /** Sets the subscription of the sender's grant. Null removes it. */
  z.object({ type: z.literal("push-subscribe"), subscription: z.nullable(Subscription) }),
  z.object({ type: z.literal("push-test") }),
] as const;
export type PushCommand = z.infer<(typeof PUSH_COMMANDS)[number]>;

/** How the last attempt to deliver a notification ended. `error` is null if the service accepted it. */
export const Delivery = z.object({ at: z.number(), error: z.nullable(text(500)) });
export type Delivery = z.infer<typeof Delivery>;

/** What the browser knows of one device's subscription. Only that device is sent it. */
export const PushStatus = z.object({
  type: z.literal("push"),
  /** The browser's VAPID public key, in base64url. */
  publicKey: text(100),
  /** Where it pushes to, or null if it has no subscription for this device. */
  endpoint: z.nullable(Subscription.shape.endpoint),
  last: z.nullable(Delivery),
  /** Whether the owner has stopped sharing or ended control, so that only tests are sent. */
  isMuted: z.boolean(),
});
export type PushStatus = z.infer<typeof PushStatus>;

/** The content of a notification. One with the same `tag` replaces it. */
export const NotificationContent = z.object({
  tag: text(400),
  title: text(MAX_TITLE_CHARS),
  body: text(MAX_BODY_CHARS),
  /** The open request that a tap shows. */
  requestId: z.optional(text(300)),
});
export type NotificationContent = z.infer<typeof NotificationContent>;

/** The fragment with which the dashboard shows a browser, and one of its requests. */
export const dashboardFragment = (browser: string, request?: string): string =>
  `#${new URLSearchParams(request ? { browser, request } : { browser })}`;
