// This device's push subscriptions, one for each paired browser, and the taps on their notifications.
import { t } from "../../i18n/messages";
import { Subscription } from "../../relay/protocol/push";
import { fromBase64Url, toBase64Url } from "../../util/bytes";
import { browserOfScope, scopeOf } from "./scope";

const SCRIPT = "/assets/service-worker.js";

/** Why this device cannot get pushes. */
export type Obstacle = "needs-https" | "needs-home-screen" | "unsupported" | "denied";

/** Only Safari on iPhone and iPad gives a touch screen this property. It is true in a Home Screen app. */
const iosStandalone = (): boolean | undefined =>
  navigator.maxTouchPoints > 0 ? (navigator as { standalone?: boolean }).standalone : undefined;

export const isHomeScreenApp = (): boolean => iosStandalone() === true;

export function findObstacle(): Obstacle | undefined {
  if (!isSecureContext) return "needs-https";
  if (iosStandalone() === false) return "needs-home-screen";
  if (!("serviceWorker" in navigator && "PushManager" in window && "Notification" in window))
    return "unsupported";
  return Notification.permission === "denied" ? "denied" : undefined;
}

const registrationOf = (browserId: string) => navigator.serviceWorker.getRegistration(scopeOf(browserId));

/** Returns this device's subscription for a browser, unless it was made for another key than `publicKey`. */
export async function findSubscription(browserId: string, publicKey: string): Promise<Subscription | null> {
  const subscription = await (await registrationOf(browserId))?.pushManager.getSubscription();
  const key = subscription?.options.applicationServerKey;
  const fits = key && toBase64Url(new Uint8Array(key)) === publicKey;
  return fits ? Subscription.parse(subscription.toJSON()) : null;
}

/** Waits for a registration's first worker, since only an active one can subscribe. */
function activation({ active, installing, waiting }: ServiceWorkerRegistration): Promise<void> {
  const worker = installing ?? waiting;
  if (active || !worker) return Promise.resolve();
  return new Promise((resolve, reject) =>
    worker.addEventListener("statechange", () => {
      if (worker.state === "activated") resolve();
      if (worker.state === "redundant") reject(new Error(t("service-worker-failed")));
    }),
  );
}

/** Asks for permission, and makes a new subscription. Safari asks only if this is called in a tap's handler. */
export async function subscribe(browserId: string, publicKey: string): Promise<Subscription> {
  if ((await Notification.requestPermission()) !== "granted") throw new Error(t("notifications-not-allowed"));
  const registration = await navigator.serviceWorker.register(SCRIPT, { scope: scopeOf(browserId) });
  await activation(registration);
  // An old one may be for another key, or one that the push service has ended.
  await unsubscribe(browserId);
  const applicationServerKey = fromBase64Url(publicKey);
  const subscription = await registration.pushManager.subscribe({
    userVisibleOnly: true,
    applicationServerKey,
  });
  return Subscription.parse(subscription.toJSON());
}

export async function unsubscribe(browserId: string): Promise<void> {
  await (await (await registrationOf(browserId))?.pushManager.getSubscription())?.unsubscribe();
}

/** Removes the worker of a browser that this device has forgotten, and its subscription with it. */
export async function removeWorkersExcept(browserIds: string[]): Promise<void> {
  for (const registration of (await navigator.serviceWorker?.getRegistrations()) ?? []) {
    const id = browserOfScope(registration.scope);
    if (id && !browserIds.includes(id)) await registration.unregister();
  }
}

/** Goes to the fragment that the service worker sends when a notification is tapped. */
export function followNotificationTaps(): void {
  navigator.serviceWorker?.addEventListener("message", ({ data }: MessageEvent<{ fragment: string }>) => {
    // Setting `location.hash` would do nothing if it is the same as last time.
    history.replaceState(null, "", data.fragment);
    dispatchEvent(new HashChangeEvent("hashchange"));
  });
}
