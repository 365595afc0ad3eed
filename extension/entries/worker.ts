// Starts the service worker and adds its listeners. Chrome wakes the worker only for listeners that are
// added before its first await, so they are all here.

import { startApp } from "../background/app";
import { TriggerChanged } from "../background/features/triggers/record";
import { POLL_ALARM } from "../background/features/triggers/triggers";
import { onAlarm } from "../background/platform/alarms";
import { allocateRefs, RefRequest } from "../background/platform/ref-numbers";
import { isOwnPage, rpcListener } from "../background/ui-rpc";
import { STATUS_PORT } from "../shared/status";

const app = startApp();

chrome.runtime.onStartup.addListener(async () => (await app).tabs.recordSwitch());
chrome.runtime.onInstalled.addListener(async () => (await app).tabs.recordSwitch());
chrome.tabs.onActivated.addListener(async ({ tabId }) => (await app).tabs.recordSwitch(tabId));
chrome.windows.onFocusChanged.addListener(async () => (await app).tabs.recordSwitch());
chrome.alarms.onAlarm.addListener(({ name }) =>
  app.then(({ triggers }) => (name === POLL_ALARM ? triggers.poll() : onAlarm(name))),
);

chrome.runtime.onMessage.addListener(rpcListener(app.then(({ uiApi }) => uiApi)));

// Messages from content scripts.
chrome.runtime.onMessage.addListener((message, sender, reply) => {
  const tabId = sender.tab?.id;
  if (tabId !== undefined && TriggerChanged.safeParse(message).success)
    void app.then(({ triggers }) => triggers.check(tabId));
  const refRequest = RefRequest.safeParse(message).data;
  if (refRequest) void allocateRefs(refRequest.allocateRefs).then(reply);
  return refRequest !== undefined;
});

chrome.runtime.onConnect.addListener(async (port) => {
  if (port.name !== STATUS_PORT || !isOwnPage(port.sender)) return;
  const controller = new AbortController();
  port.onDisconnect.addListener(() => controller.abort());
  (await app).streamStatus(port, controller.signal);
});

// The settings say what stays private, so a compromised page must not be able to edit them.
chrome.storage.local
  .setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" })
  .catch((error: unknown) =>
    console.info("This Chrome cannot hide local storage from content scripts:", error),
  );
