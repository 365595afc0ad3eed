// The handles by which the service worker names a page's elements.
import { expect, test } from "vitest";
import { handleOf, resolveRef } from "../../extension/content/automation/elements/refs";

test("a handle in use outlives any number of others, and an unused one is dropped", () => {
  const [list, unused] = [{ isConnected: true }, { isConnected: true }];
  const [listHandle, unusedHandle] = [list, unused].map(handleOf);
  for (let option = 0; option < 300; option++) {
    handleOf({ isConnected: true });
    expect(resolveRef(listHandle)).toBe(list);
  }
  expect(() => resolveRef(unusedHandle)).toThrow("not on this page");
});
