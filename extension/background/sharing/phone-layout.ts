// Lays the controlled tab out at the size of its controller's phone, and restores it afterwards.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { PhoneLayoutCommand } from "../../../web/relay/protocol/control";
import type { Watcher } from "../../../web/relay/protocol/messages";
import { serialQueue, sleep } from "../../../web/util/async";
import { Debuggee } from "../platform/debuggee";
import { listen } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Outcome } from "./input-injector";
import type { Tabs } from "./tabs";

/** How often the room in the owner's window is measured. No event says that Chrome's debugger bar has taken some. */
const ROOM_POLL_MS = 500;

type Size = NonNullable<PhoneLayoutCommand["size"]>;

/** A tab that is laid out for one controller. It holds the debugger until its size is restored. */
interface Emulation {
  tabId: number;
  peer: number;
  debuggee: Debuggee;
  hold: AbortController;
  /** The size of the controller's screen. */
  screen: Size;
  /** The size that the tab was last given. */
  applied?: Size;
}

function holdDebugger(tabId: number): Pick<Emulation, "debuggee" | "hold"> {
  const hold = new AbortController();
  return { hold, debuggee: new Debuggee(tabId, { onCancelled: () => undefined }, hold.signal) };
}

/** Gives the tab the size of the controller's screen, as far as the owner's window has room. */
async function resize(emulation: Emulation): Promise<void> {
  const { tabId, debuggee, screen, applied } = emulation;
  // The owner's zoom would otherwise make the page narrower than the phone.
  const zoom = await chrome.tabs.getZoom(tabId);
  // In a larger layout, the owner's banner would lie outside their window.
  const room = await chrome.tabs.get(tabId);
  const width = Math.min(Math.round(screen.width * zoom), room.width || Number.POSITIVE_INFINITY);
  const height = Math.min(Math.round(screen.height * zoom), room.height || Number.POSITIVE_INFINITY);
  if (width === applied?.width && height === applied.height) return;
  await debuggee.send("Emulation.setDeviceMetricsOverride", {
    width,
    height,
    deviceScaleFactor: 0,
    // As a mobile page, one without a viewport tag would be 980 px wide, and as small as before.
    mobile: false,
    // The window's own view keeps its size, so that losing the debugger is enough to restore the tab.
    dontSetVisibleSize: true,
  });
  emulation.applied = { width, height };
}

export class PhoneLayout {
  readonly #emulation = signal<Emulation | undefined>();
  readonly isOn: ReadonlySignal<boolean> = computed(() => this.#emulation.value !== undefined);
  readonly #inOrder = serialQueue();
  readonly #tabId: ReadonlySignal<number | null>;

  static async load(controller: ReadonlySignal<Watcher | undefined>, tabs: Tabs): Promise<PhoneLayout> {
    const saved = await loadStored("session", "phoneLayoutTab", withDefault(z.nullable(z.number()), null));
    // A worker that Chrome stopped left its debugger attached. Detaching that ends the emulation.
    if (saved.value !== null) {
      holdDebugger(saved.value).hold.abort();
      await saved.save(null);
    }
    return new PhoneLayout(controller, tabs, saved);
  }

  private constructor(
    private readonly controller: ReadonlySignal<Watcher | undefined>,
    tabs: Tabs,
    private readonly savedTab: Stored<number | null>,
  ) {
    this.#tabId = computed(() => (tabs.target.value?.kind === "shareable" ? tabs.target.value.tabId : null));
    effect(() => {
      const emulation = this.#emulation.value;
      if (emulation && !this.#isWanted(emulation)) void this.#inOrder(() => this.#restore(emulation));
    });
  }

  /** Runs the controller's command, which gives a size or ends the layout. */
  set({ size }: PhoneLayoutCommand): Promise<Outcome> {
    const [tabId, peer] = [this.#tabId.value, this.controller.value?.peer];
    return this.#inOrder(async () => {
      const current = this.#emulation.value;
      if (current && (!size || !this.#isWanted(current))) await this.#restore(current);
      if (!size) return undefined;
      if (tabId === null || peer === undefined || !this.#isWanted({ tabId, peer })) return "no-tab";
      const emulation = this.#emulation.value ?? { tabId, peer, screen: size, ...holdDebugger(tabId) };
      emulation.screen = size;
      try {
        await this.#apply(emulation);
        return undefined;
      } catch {
        await this.#restore(emulation);
        return "phone-layout-failed";
      }
    });
  }

  #isWanted({ tabId, peer }: Pick<Emulation, "tabId" | "peer">): boolean {
    return this.#tabId.value === tabId && this.controller.value?.peer === peer;
  }

  async #apply(emulation: Emulation): Promise<void> {
    const { tabId, debuggee, hold } = emulation;
    await Promise.all([this.savedTab.save(tabId), debuggee.attach()]);
    await debuggee.send("Emulation.setScrollbarsHidden", { hidden: true });
    await resize(emulation);
    if (this.#emulation.value === emulation) return;
    const onDetach = (source: chrome.debugger.Debuggee) =>
      source.tabId === tabId && void this.#inOrder(() => this.#restore(emulation));
    listen(chrome.debugger.onDetach, onDetach, hold.signal);
    this.#emulation.value = emulation;
    void this.#followRoom(emulation);
  }

  async #followRoom(emulation: Emulation): Promise<void> {
    while (!emulation.hold.signal.aborted) {
      await sleep(ROOM_POLL_MS);
      // A page that is busy now gets its size in a later round.
      await this.#inOrder(() => resize(emulation)).catch(() => undefined);
    }
  }

  async #restore({ debuggee, hold }: Emulation): Promise<void> {
    if (hold.signal.aborted) return;
    // An agent may still hold the debugger. These fail only if the tab or the debugger is gone.
    await Promise.allSettled([
      debuggee.call("Emulation.clearDeviceMetricsOverride"),
      debuggee.call("Emulation.setScrollbarsHidden", { hidden: false }),
    ]);
    hold.abort();
    this.#emulation.value = undefined;
    await this.savedTab.save(null);
  }
}
