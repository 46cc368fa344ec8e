// Takes the place of `node --test`, whose words are its arguments. As there, each run of a file has a process.
"use strict";
const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { list, root, serve } = require("./server.cjs");
const { tell } = require("./switch.cjs");

const hooks = require.resolve("./node_hooks.cjs");
const found = join(tmpdir(), "test-files");

// node itself is asked for its files: each one's process only says how it was started.
const NODE_OPTIONS = `--require ${JSON.stringify(hooks)} ${process.env.NODE_OPTIONS ?? ""}`;
spawnSync(process.execPath, process.argv.slice(2), { env: { ...process.env, NODE_OPTIONS, REDDEN_FILES: found } });
const flags = new Map(readFileSync(found, "utf8").trim().split("\n").map((line) => JSON.parse(line)));
list([...flags.keys()]);

serve(({ request }) => {
  const file = join(root, request.file);
  const words = [...flags.get(file), "--test-reporter=dot", `--require=${hooks}`, file];
  const env = { ...process.env, REDDEN_REQUEST: JSON.stringify(request) };
  const { status } = spawnSync(process.execPath, words, { env, stdio: "ignore" });
  if (status !== 0) tell({ doubt: "node fails, and no test is red" });
});
