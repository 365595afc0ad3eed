// The dashboard's service worker: shows each push as a notification, and opens its request on a tap.
//
// It is registered once for each paired browser, and its scope names that browser. It handles no fetches.
import { dashboardFragment, NotificationContent } from "../../relay/protocol/push";
import { attempt } from "../../util/attempt";
import { browserOfScope } from "./scope";

// TypeScript's library for workers cannot be loaded beside the one for pages.
interface ExtendableEvent {
  waitUntil(work: Promise<unknown>): void;
}
interface WindowClient {
  url: string;
  focus(): Promise<unknown>;
  postMessage(message: unknown): void;
}
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: {
    matchAll(options: { type: "window"; includeUncontrolled: true }): Promise<WindowClient[]>;
    openWindow(url: string): Promise<unknown>;
  };
  addEventListener(
    type: "push",
    on: (event: ExtendableEvent & { data: { json(): unknown } | null }) => void,
  ): void;
  addEventListener(
    type: "notificationclick",
    on: (event: ExtendableEvent & { notification: Notification }) => void,
  ): void;
};

/** Shown for a push that cannot be read. Safari cancels a subscription whose pushes show nothing. */
const UNREADABLE: NotificationContent = {
  tag: "unreadable",
  title: "FSB",
  body: "A paired browser has news. Open the dashboard to see it.",
};

/** Whether a window shows the dashboard, in any language, and not a hand-over link's page. */
const isDashboard = ({ url }: WindowClient): boolean =>
  new URL(url).pathname.endsWith("/dashboard") && !url.includes("#help=");

async function openDashboard(fragment: string): Promise<unknown> {
  const open = (await self.clients.matchAll({ type: "window", includeUncontrolled: true })).find(isDashboard);
  if (!open) return self.clients.openWindow(`/dashboard${fragment}`);
  // A worker can navigate only the pages in its scope, and this scope has none.
  open.postMessage({ fragment });
  return open.focus();
}

self.addEventListener("push", (event) => {
  const { tag, title, body, requestId } =
    attempt(() => NotificationContent.parse(event.data?.json())) ?? UNREADABLE;
  const options = {
    body,
    tag,
    // A second test must ring, though it replaces the first.
    renotify: true,
    requireInteraction: requestId !== undefined,
    icon: "/assets/icon-192.png",
    badge: "/assets/icon-badge.png",
    data: dashboardFragment(browserOfScope(self.registration.scope) ?? "", requestId),
  };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openDashboard(event.notification.data));
});
