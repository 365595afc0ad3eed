// When the debugger leaves a tab.
import { expect, test, vi } from "vitest";
import { Debuggee } from "../../extension/background/platform/debuggee";
import { createDispatch, settle } from "./support/dispatch";

test("a tab stays attached until its dialog closes, so that the next holder sees the dialog", async () => {
  await createDispatch();
  const listeners = new Set();
  chrome.debugger.onEvent = {
    addListener: (listener) => listeners.add(listener),
    removeListener: (listener) => listeners.delete(listener),
  };
  chrome.debugger.detach = vi.fn(async () => {});
  const emit = (method, params) => {
    for (const listener of [...listeners]) listener({ tabId: 7 }, method, params);
  };
  async function holdBriefly(use) {
    const hold = new AbortController();
    use(new Debuggee(7, { onCancelled() {} }, hold.signal));
    hold.abort();
    await settle();
  }

  await holdBriefly(() => emit("Page.javascriptDialogOpening", { type: "confirm", message: "Pay?" }));
  await holdBriefly((next) => expect(next.dialog.message).toBe("Pay?"));
  expect(chrome.debugger.detach).not.toHaveBeenCalled();

  emit("Page.javascriptDialogClosed", {});
  await settle();
  expect(chrome.debugger.detach).toHaveBeenCalledOnce();
  expect(listeners.size).toBe(0);
});
