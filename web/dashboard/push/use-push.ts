// Keeps this device's subscription and the browser's copy of it in step, and says how they stand.
import { useEffect, useState } from "preact/hooks";
import type { PushStatus, Subscription } from "../../relay/protocol/push";
import { useListener } from "../../ui/hooks";
import type { MirrorHandle } from "../../ui/mirror/use-mirror";
import { useAction, useLoaded } from "../../ui/use-async";
import { findObstacle, findSubscription, type Obstacle, subscribe, unsubscribe } from "./subscriptions";

/** `pending` lasts until the browser has confirmed a change. */
export type PushState = Obstacle | "offline" | "pending" | "off" | "on";

export interface Push {
  state: PushState;
  /** Whether a test is waiting for its outcome. */
  isTesting: boolean;
  /** Why this device could not subscribe or unsubscribe. */
  error: string | undefined;
  turnOn(): void;
  turnOff(): void;
  test(): void;
}

/** Compares the browser's copy with the device's subscription, which is undefined while it is being read. */
function compare(status: PushStatus, local: Subscription | null | undefined): "pending" | "off" | "on" {
  // The browser refused or dropped this subscription, so sending it again would not help.
  if (status.endpoint === null && status.last?.error) return "off";
  if (local === undefined || (local?.endpoint ?? null) !== status.endpoint) return "pending";
  return local ? "on" : "off";
}

export function usePush(browserId: string, { viewer, push: status }: MirrorHandle): Push {
  const { act, busy, error } = useAction();
  const [revision, setRevision] = useState(0);
  const [testedAfter, setTestedAfter] = useState<PushStatus>();
  const reread = () => setRevision((count) => count + 1);
  // The permission is changed in the system's settings, away from this page.
  useListener(document, "visibilitychange", () => document.hidden || reread());
  const obstacle = findObstacle();
  const send = (subscription: Subscription | null) =>
    viewer.current?.sendCommand({ type: "push-subscribe", subscription });

  // What was read counts only for the inputs that it was read under.
  const inputs = JSON.stringify([status?.publicKey, status?.endpoint, obstacle, revision]);
  const { value: read, error: readError } = useLoaded(async () => {
    const found = status && !obstacle ? await findSubscription(browserId, status.publicKey) : null;
    return { inputs, found };
  }, [inputs]);
  const local = read?.inputs === inputs ? read.found : undefined;
  const agreement = status && compare(status, local);
  // This covers a new pairing, an endpoint that the push service replaced, and a command that was lost.
  useEffect(() => {
    // A page that is closing is hidden, and may find no subscription though the device has one.
    if (agreement === "pending" && local !== undefined && !busy && !document.hidden) send(local);
  }, [read]);

  const change = (work: () => Promise<Subscription | null>) => act(() => work().then(send)).then(reread);
  return {
    state: obstacle ?? (readError ? "unsupported" : busy ? "pending" : (agreement ?? "offline")),
    isTesting: status !== undefined && testedAfter === status,
    error,
    turnOn: () => status && change(() => subscribe(browserId, status.publicKey)),
    turnOff: () => change(() => unsubscribe(browserId).then(() => null)),
    test() {
      setTestedAfter(status);
      viewer.current?.sendCommand({ type: "push-test" });
    },
  };
}
