import { expect, test } from "vitest";
import { denyReason, normalizePath } from "../../extension/background/features/browser-tools/denylist";

test.each([
  ["/tmp/../etc//shadow", "system-secret-store"],
  ["C:\\Users\\A\\.SSH\\notes.txt", "sensitive-directory"],
  ["C:\\a\\.env.local. ", "sensitive-filename"],
  ["C:\\a\\id_rsa::$DATA", "sensitive-filename"],
  ["/a/Site.PEM", "secret-extension"],
  ["/a/.ssh/../environment.txt", undefined],
])("%s: %s", (path, reason) => expect(denyReason(normalizePath(path))).toBe(reason));

test("vouching lets a screenshot through, and nothing else", () => {
  const shot = "/a/.fsb/screenshots/fsb-screenshot-1-a.png";
  expect([denyReason(shot), denyReason(shot, true), denyReason("/a/.fsb/auth.json", true)]).toEqual([
    "sensitive-directory",
    undefined,
    "sensitive-directory",
  ]);
});
