import { expect, test } from "vitest";
import { book } from "./show";

test("a booking that fits takes its seats", () => {
  expect(book({ capacity: 10, taken: 4 }, 3).taken).toBe(7);
});

test("a booking that does not fit is refused", () => {
  expect(() => book({ capacity: 10, taken: 8 }, 6)).toThrow("sold out");
});
