import { expect, test } from "vitest";
import { load, rate } from "./rates.js";

test("loads", () => load());
test("loads again", () => load());
test("the euro", () => expect(rate("eur")).toBe(2));
