// Takes the place of ts-jest's check of types, for the project that `ts_jest_project.cjs` has written in another copy.
"use strict";
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");

const text = readFileSync(join(__dirname, "ts_jest_project.json"), "utf8");
const { root } = JSON.parse(text);
const isInRoot = (value) => typeof value === "string" && value.startsWith(root);
const moved = (_, value) => (isInRoot(value) ? process.cwd() + value.slice(root.length) : value);
const project = JSON.parse(text, moved);

require("./checker.cjs").serve(createRequire(project.tool)(project.compiler), { ...project, mayHaveErrors: true });
