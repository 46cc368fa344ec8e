// Takes the place of `node --test`, whose words are its arguments. Each run of a file has a new thread, or
// if it is cold a process.
"use strict";
const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Worker } = require("node:worker_threads");
const { describe, list, root, serve } = require("./server.cjs");
const { tell } = require("./switch.cjs");

const hooks = require.resolve("./node_hooks.cjs");
const found = join(process.env.REDDEN_TEMP, "test-files");

// node itself is asked for its files: each one's process only says how it was started.
const NODE_OPTIONS = `--require ${JSON.stringify(hooks)} ${process.env.NODE_OPTIONS ?? ""}`;
spawnSync(process.execPath, process.argv.slice(2), { env: { ...process.env, NODE_OPTIONS, REDDEN_FILES: found } });
const flags = new Map(readFileSync(found, "utf8").trim().split("\n").map((line) => JSON.parse(line)));
list([...flags.keys()]);

serve(async ({ request }) => {
  const file = join(root, request.file);
  const execArgv = [...flags.get(file), "--test-reporter=dot", `--require=${hooks}`];
  const env = { ...process.env, REDDEN_REQUEST: JSON.stringify(request) };
  const inProcess = () => spawnSync(process.execPath, [...execArgv, file], { env, stdio: "ignore" }).status;
  const inThread = (resolve) => {
    const thread = new Worker(file, { execArgv, env, stdout: true, stderr: true });
    thread.on("error", (error) => tell({ doubt: describe(error) })).on("exit", resolve);
    thread.stdout.resume();
    thread.stderr.resume();
  };
  // A thread refuses some flags at once.
  const status = request.is_cold ? inProcess() : await new Promise(inThread).catch(inProcess);
  if (status !== 0) tell({ doubt: "node fails, and no test is red" });
});
