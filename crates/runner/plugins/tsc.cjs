// Takes the place of `tsc`, with the codes of its lints and then the same arguments.
"use strict";
const { createRequire } = require("node:module");
const { join, resolve } = require("node:path");

// The options and files that these arguments give.
function projectOf(ts, args) {
  const asked = ts.parseCommandLine(args);
  if (asked.fileNames.length > 0) return asked;
  const project = asked.options.project ?? ".";
  const settings = ts.sys.directoryExists(project) ? ts.findConfigFile(resolve(project), ts.sys.fileExists) : project;
  return ts.getParsedCommandLineOfConfigFile(resolve(settings), asked.options, ts.sys);
}

if (require.main === module) {
  const ts = createRequire(join(process.cwd(), "package.json"))("typescript");
  require("./checker.cjs").serve(ts, projectOf(ts, process.argv.slice(3)));
}

module.exports = { projectOf };
