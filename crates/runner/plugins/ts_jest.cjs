// Loaded through NODE_OPTIONS, to print what ts-jest refuses. Its error has an empty stack, and jest prints only the
// stack of an error that is thrown inside a test.
"use strict";
const Module = require("node:module");

const load = Module._load;
let isPatched = false;

Module._load = function (request, parent, ...args) {
  const exports = load.call(this, request, parent, ...args);
  if (!isPatched && exports && parent?.filename?.includes("ts-jest") && request.endsWith("/ts-error")) {
    isPatched = true;
    exports.TSError = new Proxy(exports.TSError, {
      construct(...call) {
        const error = Reflect.construct(...call);
        process.stderr.write(`\n${error.diagnosticText}\n`);
        return error;
      },
    });
  }
  return exports;
};
