// Offers the page's file chooser to the device whose input opened it, also after that device reconnects.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import type { Watcher } from "../../../web/relay/protocol/messages";
import { whileSet } from "../platform/scoped";
import type { Connection } from "./connection";
import { replyTo } from "./controlled-tab";
import { RemoteFiles } from "./remote-files";

interface Dependencies {
  connection: Connection;
  controller: ReadonlySignal<Watcher | undefined>;
  /** The controller that lost its connection, as a phone may while its user picks a file. */
  dropped: ReadonlySignal<Watcher | undefined>;
  /** The tab under control. It is unknown while nobody is connected. */
  tabId: ReadonlySignal<number | null | false | undefined>;
}

/** Returns the receiver of the controller's files. A new tab or a new device gets a new one. */
export function offerFileChoosers(deps: Dependencies): ReadonlySignal<RemoteFiles | undefined> {
  const { connection, controller, dropped, tabId } = deps;
  const files = signal<RemoteFiles | undefined>();
  let lastTabId: number | undefined;
  const tabAndGrant = computed(() => {
    const holder = controller.value ?? dropped.value;
    lastTabId = holder && tabId.value !== false ? (tabId.value ?? lastTabId) : undefined;
    return lastTabId === undefined ? undefined : `${lastTabId} ${holder?.grantId}`;
  });
  const onUnsupported = () =>
    replyTo(connection, controller.peek(), { type: "refused", reason: "chooser-unsupported" });
  whileSet(tabAndGrant, (key, ended) => {
    files.value = new RemoteFiles(Number.parseInt(key, 10), onUnsupported, ended);
    ended.addEventListener("abort", () => {
      files.value = undefined;
    });
  });
  effect(() => {
    const chooser = files.value?.open.value?.chooser ?? null;
    replyTo(connection, controller.value, { type: "file-chooser", chooser });
  });
  return files;
}
