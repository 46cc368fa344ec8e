// What woven JavaScript asks at each site. It finds its files beside itself, so that a child process needs no variable.
"use strict";
const { closeSync, openSync, readFileSync, writeSync } = require("node:fs");
const { join } = require("node:path");

const STEPS_PER_REPORT = 1 << 20;
// Where the launcher looks for the count in its map.
const STEPS_OFFSET = 8;

const log = openSync(join(__dirname, "log"), "a");
const map = process.env.REDDEN_MAP;
const { stringify } = JSON;
let seen, activeSite, activeNumber, isCounting, steps;

function tell(event) {
  writeSync(log, `${stringify(event)}\n`);
}

function readSwitch() {
  let count;
  [count, activeSite, activeNumber, isCounting] = readFileSync(join(__dirname, "switch"), "utf8").split(" ").map(Number);
  seen = new Uint8Array(count);
  steps = 0;
}

// In the baseline each test tells of its sites anew.
function forgetHits() {
  if (isCounting) seen.fill(0);
}

// The number of the edit that is on at this site, or 0.
function at(site) {
  if (!seen[site]) {
    seen[site] = 1;
    writeSync(log, `{"hit":${site}}\n`);
  }
  if (++steps % STEPS_PER_REPORT === 0 && map) {
    const file = openSync(map, "r+");
    writeSync(file, new BigUint64Array([BigInt(steps)]), 0, 8, STEPS_OFFSET);
    closeSync(file);
  }
  return site === activeSite ? activeNumber : 0;
}

readSwitch();
module.exports = { at, forgetHits, readSwitch, tell, steps: () => steps };
