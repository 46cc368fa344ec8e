import checker from "checker";
import { test } from "vitest";
import { install } from "./rules.js";

test("installs", () => install(checker));
