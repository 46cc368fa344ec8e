// jest's `testRunner`: jest-circus, with only the requested tests. `jest.cjs` sets `run`, `beforeRun` and `circus`.
"use strict";
const shared = require("./switch.cjs");

function follow(run) {
  const names = new Map();
  // Says whether any test in it is to run.
  const choose = (block, titles) => {
    if (!block.children) names.set(block, run.name(titles));
    const chosen = block.children?.map((it) => choose(it, [...titles, it.name])) ?? [run.wants(names.get(block))];
    if (!chosen.includes(true) && !block.children) block.mode = "skip";
    return chosen.includes(true);
  };
  return ({ name: event, test }, state) => {
    const name = names.get(test);
    if (event === "run_start") choose(state.rootDescribeBlock, []);
    else if (event === "test_start" && run.isOver()) test.mode = "skip";
    else if (event === "test_start" && test.mode !== "skip" && test.mode !== "todo") run.start(name);
    else if (event === "test_skip" && run.started.has(name)) run.stop(name);
    else if (event === "test_done") {
      const [error] = test.errors.flat();
      if (test.errors.length > 0) run.red(name, error);
      else shared.tell({ green: name });
      run.stop(name);
    }
  };
}

function adapter(globalConfig, config, environment, runtime, path) {
  const [own, ours] = [environment.handleTestEvent?.bind(environment), follow(adapter.run)];
  Object.defineProperty(environment.global, "__reddenShared", { value: shared, configurable: true });
  environment.handleTestEvent = (event, state) => {
    ours(event, state);
    return own?.(event, state);
  };
  adapter.beforeRun();
  return adapter.circus(globalConfig, config, environment, runtime, path);
}

module.exports = adapter;
