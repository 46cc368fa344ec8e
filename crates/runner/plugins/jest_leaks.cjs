// jest gives each run new globals and modules, but hands it node's own: `fs`, `http`, `performance` and their kin.
// This notices when a run has left those changed, as a spy that is never restored does.
"use strict";
const { runInNewContext } = require("node:vm");

// From a module to its classes, and on to their prototypes.
const DEPTH = 2;

// For each object that runs share, its properties when it was first seen.
const watched = new Map();
let isBlind = false;

const isObject = (value) => Object(value) === value;
const propertiesOf = (object) => Object.entries(Object.getOwnPropertyDescriptors(object));

function watch(object, depth = DEPTH) {
  if (!isObject(object) || watched.has(object)) return;
  const properties = propertiesOf(object);
  watched.set(object, new Map(properties));
  if (depth > 0) for (const [, { value }] of properties) watch(value, depth - 1);
}

function isChanged([object, before]) {
  const properties = propertiesOf(object);
  const differs = ([name, { value, get }]) =>
    !before.has(name) || !Object.is(before.get(name).value, value) || before.get(name).get !== get;
  return properties.length !== before.size || properties.some(differs);
}

const countServers = () => process.getActiveResourcesInfo().filter((it) => /Server|Process|UDP/.test(it)).length;
let usualServers;

// Called before each run, with the runtime that loads its modules.
function watchRun(runtime) {
  if (usualServers === undefined) {
    usualServers = countServers();
    const ownToARun = new Set(["global", "process", ...runInNewContext("Object.getOwnPropertyNames(globalThis)")]);
    for (const name of Object.getOwnPropertyNames(globalThis)) if (!ownToARun.has(name)) watch(globalThis[name]);
  }
  const load = runtime._requireCoreModule?.bind(runtime);
  isBlind = !load;
  runtime._requireCoreModule = (name, ...args) => {
    const module = load(name, ...args);
    // jest makes these two anew for each run.
    if (!/^(node:)?(module|process)$/.test(name)) watch(module);
    return module;
  };
}

const hasLeaked = () => isBlind || countServers() > usualServers || [...watched].some(isChanged);

module.exports = { hasLeaked, watchRun };
