// Runs in vitest's worker, and never lets its first file start: it runs the requested ones in its place.
import { createRequire, isBuiltin } from "node:module";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { hasLeaked, watchNode } from "./leaks.cjs";
import { describe, root, serve } from "./server.cjs";
import shared from "./switch.cjs";
import { keepHooksOfPackages } from "./vitest_hooks.mjs";

const require = createRequire(join(root, "package.json"));
const manifest = require.resolve("vitest/package.json");
const load = (file) => import(pathToFileURL(file));
const api = await load(join(dirname(manifest), "dist/index.js"));
const { TestRunner, vi } = api;
const Base = TestRunner ?? (await load(require.resolve("vitest/runners"))).VitestTestRunner;
// From version 5 on, vitest holds its runner itself. A package of that name would then be another copy.
const hasOwnRunner = !require(manifest).dependencies?.["@vitest/runner"];
const { startTests } = await load(
  hasOwnRunner ? require.resolve("vitest/internal/browser") : createRequire(manifest).resolve("@vitest/runner"),
);

// Gives a function that undoes what a run has done to the worker, as the end of a process would.
function remember() {
  const timers = [];
  for (const name of ["setTimeout", "setInterval"]) {
    globalThis[name] = new Proxy(globalThis[name], {
      apply: (start, self, args) => timers[timers.push(Reflect.apply(start, self, args)) - 1],
    });
  }
  const [globals, variables] = [Object.getOwnPropertyDescriptors(globalThis), { ...process.env }];
  const listeners = new Set(process.eventNames().flatMap((name) => process.rawListeners(name)));
  return () => {
    process.exitCode = undefined;
    for (const name of process.eventNames()) {
      for (const it of process.rawListeners(name)) if (!listeners.has(it)) process.off(name, it);
    }
    vi.resetConfig();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
    vi.useRealTimers();
    for (const timer of timers.splice(0)) clearTimeout(timer);
    for (const name of Object.getOwnPropertyNames(globalThis)) {
      const [was, is] = [globals[name], Object.getOwnPropertyDescriptor(globalThis, name)];
      if (!was && !name.startsWith("__vi")) Reflect.deleteProperty(globalThis, name);
      else if (was && "value" in was && was.value !== is.value) Reflect.defineProperty(globalThis, name, was);
    }
    for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
    Object.assign(process.env, variables);
    if (process.cwd() !== root) process.chdir(root);
    globalThis.document?.body?.replaceChildren();
  };
}

const modulesOf = (state) => state.evaluatedModules?.idToModuleMap ?? state.moduleCache;
const isOfTheProject = (file) => file.startsWith(root) && !file.includes("node_modules");

// Gives a function that tells whether the runs so far may have left anything that the next would find.
function watchForState(state) {
  watchNode(Object.getOwnPropertyNames(globalThis).filter((name) => !(name in api) && !name.startsWith("__")));
  const countSymbols = () => Object.getOwnPropertySymbols(globalThis).length;
  const usualSymbols = countSymbols();
  const known = new Set([...modulesOf(state).keys(), ...Object.keys(require.cache)]);
  const isOwn = (id) => known.has(id) || isBuiltin(id) || id.includes(join(dirname(manifest), "dist"));
  // vitest holds the code of each module that it runs itself, and so can run anew. node loads the others, once.
  const isRunAnew = (id, module) => id.startsWith("mock:") || module.code || module.meta?.code;
  const isKept = ([id, module]) => (module.promise || module.evaluated) && !isOwn(id) && !isRunAnew(id, module);
  let hasPackage = false;
  const findPackage = () => (hasPackage ||= [...modulesOf(state)].some(isKept));
  // A test that resets the modules wipes the record of those that it has loaded.
  vi.resetModules = new Proxy(vi.resetModules, {
    apply(...call) {
      findPackage();
      return Reflect.apply(...call);
    },
  });
  return () =>
    findPackage() ||
    Object.keys(require.cache).some((file) => !known.has(file) && !isOfTheProject(file)) ||
    countSymbols() > usualSymbols ||
    hasLeaked();
}

// So that each run loads the project anew, with its own edit on. Where these are kept depends on vitest's version.
function forgetModules(state) {
  globalThis.__vitest_mocker__?.reset?.();
  state.mockMap?.clear();
  for (const [id, module] of modulesOf(state)) {
    if (id.startsWith("mock:")) Object.assign(module, { promise: undefined, exports: undefined, evaluated: false });
  }
  vi.resetModules();
  for (const file of Object.keys(require.cache)) {
    if (isOfTheProject(file)) delete require.cache[file];
  }
}

const errorsOf = (suite) => [...(suite.result?.errors ?? []), ...suite.tasks.filter((it) => it.tasks).flatMap(errorsOf)];

export default class extends Base {
  #run;
  #names;
  #files;
  #hasImported;
  #isDone;
  #registerHooksOfPackages;

  async onBeforeCollect() {
    if (this.#run || this.#isDone) return;
    // vitest has wrapped these to tell its main process, which has no use for the news.
    for (const hook of ["onTaskUpdate", "onCollectStart", "onCollected", "onAfterRunFiles", "onAfterRunTask"]) {
      delete this[hook];
    }
    globalThis.__reddenShared = shared;
    process.env.TMPDIR = dirname(process.env.REDDEN_SOCKET);
    const [state, socket] = [globalThis.__vitest_worker__, connect(process.env.REDDEN_SOCKET)];
    this.#registerHooksOfPackages = keepHooksOfPackages();
    let restore;
    let keepsState;
    const runFile = async (run) => {
      [this.#run, this.#names, this.cancelRun] = [run, new Map(), false];
      this.#hasImported = false;
      // A cold request mostly comes of a worker that has kept state, so this one would be watched for nothing.
      keepsState ??= run.request.is_cold ? () => true : watchForState(state);
      restore ??= remember();
      forgetModules(state);
      state.filepath = join(root, run.request.file);
      await startTests([state.filepath], this);
      const [error] = this.#files.flatMap(errorsOf);
      // Once tests are collected, it is the error of a hook, which the command may count as a red test.
      if (error) shared.tell({ [this.#names.size === 0 ? "fault" : "doubt"]: describe(error) });
      restore();
      if (keepsState()) shared.tell({ keeps: "worker" });
    };
    await serve(runFile, socket, (text) => socket.write(text));
    this.#isDone = true;
  }

  // The first file of a run is a setup file, or else the file of tests.
  importFile(...args) {
    // vitest now comes to the file for which it has started this worker, finds no test, and ends the worker.
    if (this.#isDone) return;
    if (!this.#hasImported) this.#registerHooksOfPackages?.();
    this.#hasImported = true;
    return super.importFile(...args);
  }

  // Names each test in a task, skips those that are not wanted, and says whether any is to run.
  #choose(task, titles) {
    let isChosen = false;
    if (task.tasks) {
      for (const child of task.tasks) {
        if (this.#choose(child, [...titles, child.name])) isChosen = true;
      }
    } else {
      this.#names.set(task, this.#run.name(titles));
      isChosen = this.#run.wants(this.#names.get(task));
    }
    if (!isChosen && titles.length > 0) task.mode = "skip";
    return isChosen;
  }

  onBeforeRunFiles(files) {
    this.#files = files;
    for (const file of files) this.#choose(file, []);
    return super.onBeforeRunFiles?.(files);
  }

  async onBeforeRunTask(test) {
    await super.onBeforeRunTask(test);
    if (test.mode === "run" || test.mode === "queued") this.#run.start(this.#names.get(test));
  }

  async onAfterRunTask(test) {
    const name = this.#names.get(test);
    if (test.result?.state === "fail") this.#run.red(name, test.result.errors?.[0]);
    else if (test.result?.state === "pass") shared.tell({ green: name });
    this.#run.stop(name);
    this.cancelRun = this.#run.isOver();
    await super.onAfterRunTask(test);
  }
}
