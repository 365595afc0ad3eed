// An emulated phone that gets pushes. Its service workers and notifications are Chromium's own.
//
// Chromium subscribes only at Google's service, so `PushManager` is pointed at the scripted one.
import { type BrowserContext, chromium, expect, type Page } from "@playwright/test";
import { CHROMIUM_ARGS, chromiumPath } from "./chromium";
import { PHONE } from "./phone";
import type { PushService } from "./push-service";

/** Runs in each page. A subscription is kept for each registration, and only an active one can have it. */
function scriptPushManager() {
  if (!window.ServiceWorkerRegistration) return;
  const restore = (scope) => {
    const saved = JSON.parse(localStorage.getItem(scope));
    return (
      saved && {
        options: { applicationServerKey: new Uint8Array(saved.key).buffer },
        toJSON: () => saved.json,
        unsubscribe: async () => localStorage.removeItem(scope),
      }
    );
  };
  Object.defineProperty(ServiceWorkerRegistration.prototype, "pushManager", {
    get() {
      return {
        getSubscription: async () => restore(this.scope),
        subscribe: async ({ userVisibleOnly, applicationServerKey }) => {
          if (!this.active || !userVisibleOnly || Notification.permission !== "granted")
            throw new DOMException("Subscription failed", "AbortError");
          const key = [...applicationServerKey];
          const json = await window.subscribeAtService(this.scope, key);
          localStorage.setItem(this.scope, JSON.stringify({ key, json }));
          return restore(this.scope);
        },
      };
    },
  });
}

export class PushPhone {
  context!: BrowserContext;
  /** Registration ids, by scope. */
  readonly #registrations = new Map<string, string>();
  #session;

  constructor(readonly service: PushService) {}

  /** Chromium's shell and its private windows show no notifications, so this is a whole profile. */
  async start(): Promise<this> {
    const options = { ...PHONE, executablePath: chromiumPath(), args: CHROMIUM_ARGS };
    this.context = await chromium.launchPersistentContext("", { ...options, permissions: ["notifications"] });
    await this.context.exposeFunction("subscribeAtService", (scope, key) =>
      this.service.subscribe(scope, key),
    );
    await this.context.addInitScript(scriptPushManager);
    this.#session = await this.context.newCDPSession(this.context.pages()[0]);
    this.#session.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
      for (const { scopeURL, registrationId } of registrations)
        this.#registrations.set(scopeURL, registrationId);
    });
    await this.#session.send("ServiceWorker.enable");
    return this;
  }

  /** Delivers a push, by default the service's next, and gives the notification that it shows. */
  async receive(message?: { scope: string; text: string }) {
    const { scope, text, headers } = message ?? (await this.service.next());
    const worker = await this.#workerOf(scope);
    // Reading the list while a notification is being shown makes Chromium forget that one.
    await worker.evaluate(() => {
      const { showNotification } = ServiceWorkerRegistration.prototype;
      self.shown = new Promise((resolve) => {
        self.registration.showNotification = (title, options) =>
          showNotification.call(self.registration, title, options).then(() => resolve(options.tag));
      });
    });
    const target = { origin: new URL(scope).origin, registrationId: this.#registrations.get(scope) };
    await this.#session.send("ServiceWorker.deliverPushMessage", { ...target, data: text });
    const shown = await worker.evaluate(async () => {
      const [notification] = await self.registration.getNotifications({ tag: await self.shown });
      return { title: notification.title, body: notification.body, tag: notification.tag };
    });
    return { ...shown, scope, headers };
  }

  /**
   * Taps a notification, and returns the window that the worker opened, if it opened one. Chromium lets a
   * worker open or focus a window only after a real tap, so those two calls are carried out here.
   */
  async tap({ scope, tag }): Promise<Page | undefined> {
    const url = await (await this.#workerOf(scope)).evaluate(async (tag) => {
      self.clients.openWindow = async (url) => new URL(url, location.href).href;
      WindowClient.prototype.focus = async () => undefined;
      const [notification] = await self.registration.getNotifications({ tag });
      const event = new NotificationEvent("notificationclick", { notification });
      return new Promise((waitUntil) => self.dispatchEvent(Object.assign(event, { waitUntil })));
    }, tag);
    if (!url) return undefined;
    const page = await this.context.newPage();
    await page.goto(url);
    return page;
  }

  close(): Promise<void> {
    return this.context.close();
  }

  async #workerOf(scope: string) {
    const workers = this.context.serviceWorkers();
    const scopes = await Promise.all(workers.map((one) => one.evaluate(() => self.registration.scope)));
    expect(scopes).toContain(scope);
    return workers[scopes.indexOf(scope)];
  }
}
