// The extension's version, by which the popup tells that the server has a newer one.
import { expect, test } from "vitest";
import { isNewerVersion } from "../../extension/shared/version";
import manifest from "../../extension/static/manifest.json";

test.each([
  ["0.10.0", "0.9.9", true],
  ["1", "0.9.9.9", true],
  ["0.2.0.1", "0.2", true],
  ["0.2.0", "0.2", false],
  ["0.1.9", "0.2.0", false],
])("%s is newer than %s: %s", (version, other, isNewer) => {
  expect(isNewerVersion(version, other)).toBe(isNewer);
});

test("the manifest's version is above the first release's", () => {
  expect(isNewerVersion(manifest.version, "0.1.0")).toBe(true);
});
