import { expect, test } from "vitest";
import { describeDifference, isReformatted } from "../../extension/shared/text-comparison";

test.each([
  ["5551234567", "(555) 123-4567", true],
  ["555-123-4567", "555 123 4567", true],
  ["01022026", "01/02/2026", true],
  ["1234.50", "$1,234.50", true],
  ["GB82WEST1234", "GB82 WEST 1234", true],
  ["1234", "12.34", false],
  ["1.5", "15", false],
  ["-5", "5", false],
  ["5", "-5", false],
  ["55512", "(555) 12_-____", false],
  ["two words", "twowords", false],
  ["sw1a1aa", "SW1A 1AA", true],
  ["f(x", "f(x)", false],
  ["2", "02", true],
  ["2", "20", false],
])("%s shown as %s is only reformatted: %s", (typed, actual, expected) =>
  expect(isReformatted(typed, actual)).toBe(expected),
);

test("a difference is placed by line and column", () => {
  expect(describeDifference("a:\n b", "a:\n   b")).toBe('From line 2, column 2 it holds "  b".');
  expect(describeDifference("a\nbcd", "a\nb")).toBe("It ends at line 2, column 2, 2 characters early.");
});
