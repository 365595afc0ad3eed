// Keeps each paired device's push subscription for as long as its grant lasts, and pushes to them.
import { computed, effect, type Signal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { Refusal } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import { Delivery, type PushCommand, type PushStatus, Subscription } from "../../../web/relay/protocol/push";
import { serialQueue } from "../../../web/util/async";
import { attempt } from "../../../web/util/attempt";
import { loadSecret, saveSecret } from "../platform/key-store";
import type { Account } from "../sharing/account";
import type { Connection } from "../sharing/connection";
import type { Preferences } from "../sharing/preferences";
import type { RemoteControl } from "../sharing/remote-control";
import { type Message, testMessage } from "./content";
import { describeStatus, RateLimit, TOO_MANY } from "./post";
import { encryptFor, generateVapidKeys, isEndpointAllowed, sendPush, vapidSubject } from "./web-push";

const SECRET_NAME = "web-push";
export const MAX_DEVICES = 20;

/** A device without a subscription is kept only to tell it why it has none. */
const Device = z.object({
  grantId: z.string(),
  subscription: z.nullable(Subscription),
  last: z.nullable(Delivery),
});
type Device = z.infer<typeof Device>;

const Saved = z.object({
  keys: z.object({ publicKey: z.string(), privateKey: z.string() }),
  devices: z.array(Device),
});
type Saved = z.infer<typeof Saved>;

export interface PushDependencies {
  account: Account;
  connection: Connection;
  preferences: Preferences;
  remote: RemoteControl;
}

const delivery = (error: string | null): Delivery => ({ at: Date.now(), error });

export class PushDevices {
  readonly #devices: Signal<Device[]>;
  readonly #rate = new RateLimit();
  readonly #inOrder = serialQueue();

  static async load(deps: PushDependencies): Promise<PushDevices> {
    const text = await loadSecret(SECRET_NAME);
    const saved = attempt(() => Saved.parse(JSON.parse(text)));
    // New keys are saved with the first subscription, since until then nothing depends on them.
    return new PushDevices(deps, saved ?? { keys: await generateVapidKeys(), devices: [] });
  }

  private constructor(
    private readonly deps: PushDependencies,
    private readonly saved: Saved,
  ) {
    this.#devices = signal(saved.devices);
    effect(() => {
      const granted = this.#devices.value.filter(({ grantId }) => this.#isGranted(grantId));
      if (granted.length < this.#devices.value.length) void this.#save(granted);
    });
    deps.remote.onPush = (sender, command) => this.#handleCommand(sender, command);
    this.#sendStatus();
  }

  /** Pushes to every subscribed device. */
  async send(message: Message): Promise<void> {
    if (!this.#devices.value.some(({ subscription }) => subscription)) return;
    // A grant can end at the server while its device is away, and nothing tells this browser.
    await this.deps.account.refreshed();
    await Promise.all(this.#devices.value.map((device) => this.#push(device, message)));
  }

  async #handleCommand({ grantId, scope }: Watcher, command: PushCommand): Promise<Refusal | undefined> {
    if (scope !== "control" || grantId === null) return "invalid";
    if (command.type === "push-subscribe")
      await this.#inOrder(() => this.#subscribe(grantId, command.subscription));
    else {
      const device = this.#deviceOf(grantId);
      if (device) await this.#push(device, testMessage(this.deps.account.registration.value?.name ?? ""));
    }
    return undefined;
  }

  async #subscribe(grantId: string, subscription: Subscription | null): Promise<void> {
    // A device that has just paired is in the room before it is in the list of grants.
    if (!this.#isGranted(grantId)) await this.deps.account.refreshed();
    const error = subscription && (await this.#refusalOf(grantId, subscription));
    const last = error ? delivery(error) : null;
    // A device that pairs again brings the subscription of its old grant.
    const others = this.#devices.value.filter(
      (one) =>
        one.grantId !== grantId && (!subscription || one.subscription?.endpoint !== subscription.endpoint),
    );
    await this.#save([...others, { grantId, subscription: error ? null : subscription, last }]);
  }

  /** Says why a subscription cannot be kept, or returns null if it can. */
  async #refusalOf(grantId: string, subscription: Subscription): Promise<string | null> {
    const origins = this.deps.account.registration.value;
    if (!origins || !isEndpointAllowed(subscription.endpoint, origins))
      return "This device’s push service is not at a public https address.";
    if (
      this.#devices.value.filter((one) => one.subscription && one.grantId !== grantId).length >= MAX_DEVICES
    )
      return `The browser already notifies ${MAX_DEVICES} devices.`;
    return encryptFor(subscription, "").then(
      () => null,
      () => "This device’s push keys are not valid.",
    );
  }

  async #push({ grantId, subscription }: Device, message: Message): Promise<void> {
    const origins = this.deps.account.registration.value;
    if (!subscription || !origins) return;
    const record = (change: Partial<Device>) =>
      this.#save(
        this.#devices.value.map((one) => (one.subscription === subscription ? { ...one, ...change } : one)),
      );
    if (!this.#rate.take(grantId, message)) return record({ last: delivery(TOO_MANY) });
    const vapid = { ...this.saved.keys, subject: vapidSubject(origins.publicOrigin) };
    const status = await sendPush(subscription, message, vapid);
    return status === 404 || status === 410
      ? record({
          subscription: null,
          last: delivery("The push service has ended this device’s subscription."),
        })
      : record({ last: delivery(describeStatus("The push service", status)) });
  }

  #deviceOf(grantId: string | null): Device | undefined {
    return this.#devices.value.find((device) => device.grantId === grantId);
  }

  #isGranted(grantId: string): boolean {
    return this.deps.account.registration.value?.grants.some(({ id }) => id === grantId) ?? false;
  }

  #save(devices: Device[]): Promise<void> {
    this.#devices.value = devices;
    return navigator.locks.request(SECRET_NAME, () =>
      saveSecret(SECRET_NAME, JSON.stringify({ keys: this.saved.keys, devices: this.#devices.peek() })),
    );
  }

  /** Tells each connected device that may subscribe how its own subscription stands. */
  #sendStatus(): void {
    const { connection, preferences } = this.deps;
    const viewers = computed(() =>
      connection.watchers.value.filter(
        ({ scope, dialect, grantId }) => scope === "control" && dialect === "native" && grantId !== null,
      ),
    );
    effect(() => {
      for (const { peer, grantId } of viewers.value) {
        const device = this.#deviceOf(grantId);
        const status: PushStatus = {
          type: "push",
          publicKey: this.saved.keys.publicKey,
          endpoint: device?.subscription?.endpoint ?? null,
          last: device?.last ?? null,
          isMuted: preferences.paused.value || preferences.controlBlocked.value,
        };
        connection.publisher.peek()?.link.send(Kind.Reply, status, peer);
      }
    });
  }
}
