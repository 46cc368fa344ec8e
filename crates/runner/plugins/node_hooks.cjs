// Loaded into each process or thread of `node --test`, ahead of its file.
"use strict";
const { REDDEN_FILES, REDDEN_REQUEST, NODE_TEST_CONTEXT } = process.env;

if (REDDEN_FILES && NODE_TEST_CONTEXT) {
  const flags = process.execArgv.filter((it) => !it.includes("test-coverage"));
  require("node:fs").appendFileSync(REDDEN_FILES, `${JSON.stringify([process.argv[1], flags])}\n`);
  process.exit(0);
} else if (REDDEN_REQUEST) {
  // A process that a test starts inherits the flag that loads this file.
  delete process.env.REDDEN_REQUEST;
  const { afterEach, beforeEach } = require("node:test");
  const { Run, describe } = require("./server.cjs");
  const shared = require("./switch.cjs");
  const [run, names] = [new Run(JSON.parse(REDDEN_REQUEST)), new Map()];
  // A hook is not told that a test is only to do, and so may fail. There the exit code alone speaks.
  const mayFail = /\btodo\b/.test(require("node:fs").readFileSync(run.request.file, "utf8"));
  globalThis.__reddenShared = shared;
  process.on("uncaughtExceptionMonitor", (error) => names.size === 0 && shared.tell({ fault: describe(error) }));
  beforeEach((test) => {
    names.set(test, run.name([test.fullName]));
    run.start(names.get(test));
  });
  afterEach((test) => {
    const name = names.get(test);
    if (!name) return;
    if (!test.error) shared.tell({ green: name });
    else if (!mayFail) run.red(name, test.error.cause ?? test.error);
    run.stop(name);
    if (run.isOver()) process.exit(1);
  });
}
