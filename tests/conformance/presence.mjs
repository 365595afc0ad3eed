import { ensure, join, register, sleep, talk } from "./lib.mjs";

// Long enough for a server that waits a moment before it announces a departure.
const OFFLINE_WAIT_MS = 4000;

export const compat = {
  async "dashboards hear the extension arrive, be present and leave"() {
    const key = await register();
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
    await sleep(1000);
    ensure(!dashboard.seen("ext:status", { online: false }).length, "offline was announced");
    await talk(newer, dashboard);
  },
};
