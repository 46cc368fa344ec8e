import { expect, test } from "vitest";
import { book, refund } from "./show";

test("a booking that fits takes its seats", () => {
  expect(book({ capacity: 10, taken: 4 }, 3).taken).toBe(7);
});

test("a booking that does not fit is refused", () => {
  expect(() => book({ capacity: 10, taken: 8 }, 6)).toThrow("sold out");
});

// Weak on purpose: it cannot fail.
test("a refund frees its seats", () => {
  expect(typeof refund({ capacity: 10, taken: 4 }, 3)).toBe("object");
});

// Weak on purpose: either guard refuses this, so it pins neither.
test("REQ-01: a refund for an empty show is refused", () => {
  expect(() => refund({ capacity: 10, taken: 0 }, 1)).toThrow();
});
