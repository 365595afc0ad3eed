// What dashboards are told as extensions come and go.
import { ensure, join, lazy, register, talk } from "./lib.mjs";

// Long enough for a server that waits a moment before it announces a departure.
const OFFLINE_WAIT_MS = 4000;
const device = lazy(register);

/**
 * Closes the only extension of another room, and waits until that is announced. However long the server
 * delays such a notice, one for any earlier departure is due by then.
 */
async function departureIsAnnounced() {
  const extension = await join(await device(), "extension");
  const dashboard = await join(await device(), "dashboard");
  await dashboard.receive("ext:status", { online: true });
  dashboard.frames.length = 0;
  await extension.close();
  await dashboard.receive("ext:status", { online: false }, OFFLINE_WAIT_MS);
}

export const compat = {
  async "dashboards hear the extension arrive, be present and leave"() {
    const key = await device();
    const early = await join(key, "dashboard");
    ensure(!early.seen("ext:status", { online: true }).length, "online was announced in an empty room");
    const extension = await join(key, "extension");
    await early.receive("ext:status", { online: true });
    const late = await join(key, "dashboard");
    await late.receive("ext:status", { online: true });
    early.frames.length = late.frames.length = 0;
    await extension.close();
    await early.receive("ext:status", { online: false }, OFFLINE_WAIT_MS);
    await late.receive("ext:status", { online: false });
  },
};

export const hardening = {
  async "closing one of two extension sockets does not announce offline"() {
    const key = await register();
    const older = await join(key, "extension");
    const newer = await join(key, "extension");
    const dashboard = await join(key, "dashboard");
    await dashboard.receive("ext:status", { online: true });
    await older.close();
    await departureIsAnnounced();
    // These replies queue behind any notice that is due in this room.
    await talk(newer, dashboard);
    await dashboard.ping();
    ensure(!dashboard.seen("ext:status", { online: false }).length, "offline was announced");
  },
};
