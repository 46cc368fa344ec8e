// jest's `runner`. It is given every file that jest would run, and runs the requested ones, each in a new environment.
"use strict";
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { runInNewContext } = require("node:vm");
const adapter = require("./jest_adapter.cjs");
const { hasLeaked, watchNode } = require("./leaks.cjs");
const { describe, list, listSetupFiles, refuse, root, serve } = require("./server.cjs");
const { tell } = require("./switch.cjs");
const { handOverTypeCheck } = require("./ts_jest_project.cjs");

const isTsJest = ([, tool]) => tool.includes("ts-jest");

// A switch widens the types that are inferred through it, so even a file that is not woven may fail ts-jest's check.
function withoutTypeCheck(transform) {
  const [pattern, tool, options] = transform;
  return isTsJest(transform) ? [pattern, tool, { ...options, diagnostics: false }] : transform;
}

function obstacle(tests) {
  const { config } = tests[0].context;
  if (tests.some((it) => it.context !== tests[0].context)) return "jest has several projects";
  if (!config.testRunner.includes("jest-circus")) return "jest does not use jest-circus";
  return handOverTypeCheck(config, config.transform.filter(isTsJest), tests);
}

let isWatching = false;

// Not before jest has set up its first run, for which it patches node itself.
function watchOnce() {
  if (isWatching) return;
  isWatching = true;
  const ownToARun = new Set(runInNewContext("Object.getOwnPropertyNames(globalThis)"));
  watchNode(Object.getOwnPropertyNames(globalThis).filter((name) => !ownToARun.has(name)));
}

module.exports = class {
  supportsEventEmitters = true;

  constructor(globalConfig, context) {
    this.settings = [{ ...globalConfig, collectCoverage: false, silent: true }, context];
  }

  on() {
    return () => {};
  }

  async runTests(tests, watcher) {
    listSetupFiles([this.settings[0], ...new Set(tests.map((it) => it.context.config))]);
    const why = obstacle(tests);
    if (why) refuse(why);
    const { config } = tests[0].context;
    const ours = { testRunner: require.resolve("./jest_adapter.cjs"), transform: config.transform.map(withoutTypeCheck) };
    const context = { ...tests[0].context, config: { ...config, ...ours } };
    const Runner = createRequire(config.testRunner)("jest-runner").default;
    const runner = new Runner(...this.settings);
    runner.on("test-file-failure", ([, error]) => tell({ fault: describe(error) }));
    runner.on("test-file-success", ([, result]) => {
      if (result.testExecError) tell({ fault: describe(result.testExecError) });
      else if (result.numFailingTests && !adapter.run.hasRed) tell({ doubt: "jest counts a failure that no test told of" });
    });
    adapter.circus = require(config.testRunner).default ?? require(config.testRunner);
    adapter.beforeRun = watchOnce;
    list(tests.map((it) => it.path));
    if (config.globalSetup || this.settings[0].globalSetup) tell({ keeps: "process" });
    await serve(async (run) => {
      adapter.run = run;
      await runner.runTests([{ context, path: join(root, run.request.file) }], watcher, { serial: true });
      if (isWatching && hasLeaked()) tell({ keeps: "process" });
    });
  }
};
