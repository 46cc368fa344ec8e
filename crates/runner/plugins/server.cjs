// What the plugins for JavaScript's test tools have in common: requests in, and events out.
"use strict";
const { readdirSync, rmSync, writeSync } = require("node:fs");
const { join, relative } = require("node:path");
const shared = require("./switch.cjs");

const READY = "\n@redden is ready@";
const { tell } = shared;
const root = process.cwd();
// Taken now, since tests put fakes in their place.
const now = performance.now.bind(performance);
const later = setImmediate;

// One request's run of a file.
class Run {
  constructor(request) {
    this.request = request;
    this.wanted = request.tests && new Set(request.tests);
    this.started = new Map();
    this.counts = new Map();
    this.hasRed = false;
  }

  // Called once for each test, in order, so that equal titles are told apart.
  name(titles) {
    const name = `${this.request.file}::${titles.join(" > ")}`;
    const count = (this.counts.get(name) ?? 0) + 1;
    this.counts.set(name, count);
    return count === 1 ? name : `${name} #${count}`;
  }

  isOver() {
    return this.hasRed && this.request.stops_at_red;
  }

  wants(name) {
    return !this.isOver() && (!this.wanted || this.wanted.has(name));
  }

  start(name) {
    tell({ start: name });
    shared.forgetHits();
    this.started.set(name, [now(), shared.steps()]);
  }

  stop(name) {
    const [time, steps] = this.started.get(name);
    tell({ stop: [name, (now() - time) / 1000, shared.steps() - steps] });
    shared.forgetHits();
  }

  red(name, error) {
    const stack = String(error?.stack ?? "").replace(/file:\/\/\S+/g, decodeURI);
    tell({ red: { test: name, message: describe(error), stack } });
    this.hasRed = true;
  }
}

function describe(error) {
  const text = typeof error?.message === "string" ? `${error.name ?? "Error"}: ${error.message}` : String(error);
  // A lone surrogate is no JSON to the reader.
  return Buffer.from(text.slice(0, 4000)).toString();
}

function list(files) {
  tell("loading");
  for (const file of files) tell({ file: relative(root, file) });
}

// The settings with which vitest and jest load a file round the tests.
const SETUP_KEYS = ["setupFiles", "setupFilesAfterEnv", "globalSetup", "globalTeardown", "snapshotSerializers"];

// Each of the settings is as the tool has resolved it.
function listSetupFiles(settings) {
  const files = settings.flatMap((config) => SETUP_KEYS.flatMap((key) => config[key] ?? []));
  for (const file of new Set(files)) tell({ setup: relative(root, file) });
}

function refuse(why) {
  tell({ refusal: why });
  process.exit(1);
}

// The folder that redden has made. Any other that the command chooses may hold the files of others.
const temp = process.env.REDDEN_TEMP;

// Returns at an empty line.
async function serve(runFile, input = process.stdin, reply = (text) => writeSync(1, text)) {
  let isServing = true;
  for (const kind of ["uncaughtException", "unhandledRejection"]) {
    process.on(kind, (error) => isServing && tell({ doubt: `an error belongs to no test: ${describe(error)}` }));
  }
  const kept = new Set(readdirSync(temp));
  reply(READY);
  for await (const line of require("node:readline").createInterface({ input })) {
    if (line === "") {
      isServing = false;
      return;
    }
    shared.readSwitch();
    await runFile(new Run(JSON.parse(line)));
    // A rejection that nothing handles is known only a turn later.
    await new Promise(later);
    for (const name of readdirSync(temp)) if (!kept.has(name)) rmSync(join(temp, name), { recursive: true, force: true });
    tell("done");
    reply(READY);
  }
  process.exit(0);
}

module.exports = { READY, Run, describe, list, listSetupFiles, refuse, root, serve };
