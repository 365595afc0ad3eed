// The toggle that has the real tab laid out at the size of this screen.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/messages";
import type { Size } from "../mirror/viewer/framing";
import { PHONE_SIDE_PX } from "../relay/protocol/control";
import { isOutOfReach } from "../relay/viewer/status";
import { useWhileMounted } from "../ui/hooks";
import { IconButton } from "../ui/icon";
import type { MirrorHandle } from "../ui/mirror/use-mirror";

/** A new size is sent once it has lasted this long, since a phone turns in several steps. */
const SETTLE_MS = 150;

function measure({ offsetWidth, offsetHeight }: HTMLElement): Size {
  const limit = (side: number) => Math.max(PHONE_SIDE_PX.min, Math.min(PHONE_SIDE_PX.max, side));
  return { width: limit(offsetWidth), height: limit(offsetHeight) };
}

/** It is left out unless this viewer is in control of a source that can do it. */
export function PhoneLayoutButton({ mirror }: { mirror: MirrorHandle }): JSX.Element | null {
  const { status, viewer, container } = mirror;
  const isOn = status.phoneLayout === true;
  const sent = useRef<Size>(null);
  const send = (size: Size | null) => {
    sent.current = size;
    viewer.current?.sendCommand({ type: "phone-layout", size });
  };

  useWhileMounted(
    (signal) => {
      const box = container.current;
      if (!isOn || !box) return;
      let timer: ReturnType<typeof setTimeout>;
      const resend = () => {
        const [size, last] = [measure(box), sent.current];
        // The keyboard only takes height, and the page should not be laid out again for it.
        if (last && !signal.aborted && (size.width !== last.width || size.height > last.height)) send(size);
      };
      const observer = new ResizeObserver(() => {
        clearTimeout(timer);
        timer = setTimeout(resend, SETTLE_MS);
      });
      observer.observe(box);
      signal.addEventListener("abort", () => observer.disconnect());
    },
    [isOn],
  );

  // The source ends the layout with the connection, which a phone drops while its user reads a code elsewhere.
  const [wasOn, isInterrupted] = [useRef(false), useRef(false)];
  useLayoutEffect(() => {
    if (isOutOfReach(status)) isInterrupted.current ||= wasOn.current;
    else if (isInterrupted.current && status.state === "live" && status.phoneLayout !== null) {
      isInterrupted.current = false;
      if (container.current) send(measure(container.current));
    }
    wasOn.current = isOn;
  }, [status]);

  if (status.phoneLayout === null) return null;
  const toggle = () => send(isOn || !container.current ? null : measure(container.current));
  return (
    <span class="toolbar-layout">
      <IconButton icon="phone" label={t("phone-layout")} aria-pressed={isOn} onClick={toggle} />
    </span>
  );
}
