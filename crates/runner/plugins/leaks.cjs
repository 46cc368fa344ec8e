// Every run in a process is handed the same modules and globals of node's: `fs`, `http`, `performance` and their kin.
// This notices when a run has left those changed, as a patch that is never undone does.
"use strict";
const { builtinModules } = require("node:module");

// From a module to its classes, their prototypes, and what those hold.
const DEPTH = 3;
// To load one of these warns, or changes the process. The last three change with each run, whatever its tests do.
const UNWATCHED = /^(_.*|node:.*|domain|inspector.*|punycode|repl|sys|trace_events|wasi|console|module|process)$/;

// For each object that runs share, its keys and what they held when it was first seen.
const watched = new Map();
let usualCount;

// No getter is called.
function held(object, key) {
  const property = Object.getOwnPropertyDescriptor(object, key);
  return property?.get ?? property?.value;
}

// The test tool sets `Error.prepareStackTrace` for its source maps.
const keysOf = (object) => Reflect.ownKeys(object).filter((key) => key !== "prepareStackTrace");

function watch(object, depth) {
  if (Object(object) !== object || watched.has(object) || [globalThis, process, console].includes(object)) return;
  const keys = keysOf(object);
  const values = keys.map((key) => held(object, key));
  watched.set(object, { keys, values });
  if (depth > 0) for (const value of [Object.getPrototypeOf(object), ...values]) watch(value, depth - 1);
}

function isChanged([object, { keys, values }]) {
  const differs = (key, at) => !Object.is(held(object, key), values[at]);
  return keysOf(object).length !== keys.length || keys.some(differs);
}

// What node holds for tests where no property shows it.
function countHeld() {
  const servers = process.getActiveResourcesInfo().filter((it) => /Server|Process|UDP/.test(it));
  return servers.length + performance.getEntries().length;
}

// Called once, before the first run, with the names of the globals that runs share.
function watchNode(globals) {
  const modules = builtinModules.filter((name) => !UNWATCHED.test(name)).map((name) => require(`node:${name}`));
  // Many of these are made when they are first read, which must not pass for a change.
  const parts = [...modules.flatMap(Object.values), ...globals.map((name) => globalThis[name])];
  for (const it of [...modules, ...parts]) watch(it, DEPTH);
  usualCount = countHeld();
}

const hasLeaked = () => countHeld() > usualCount || [...watched].some(isChanged);

module.exports = { hasLeaked, watchNode };
