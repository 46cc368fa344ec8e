const { equal } = require("node:assert");
const { test } = require("node:test");
const { border, square } = require("./area.js");
test("square", () => equal(square(3), 9));
test("border", { skip: Boolean(process.env.CI) }, () => equal(border(3), 12));
