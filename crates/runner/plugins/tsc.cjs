// Takes the place of `tsc`, with the same arguments. Each request is an edit, and the answer is the errors that it causes.
"use strict";
const { createRequire } = require("node:module");
const { join, resolve } = require("node:path");
const { createInterface } = require("node:readline");

const READY = "\n@redden is ready@";
const ts = createRequire(join(process.cwd(), "package.json"))("typescript");

const asked = ts.parseCommandLine(process.argv.slice(2));
const project = asked.options.project ?? ".";
const settings = ts.sys.directoryExists(project) ? ts.findConfigFile(resolve(project), ts.sys.fileExists) : project;
const { options, fileNames, projectReferences } = asked.fileNames.length
  ? asked
  : ts.getParsedCommandLineOfConfigFile(resolve(settings), asked.options, ts.sys);

const host = ts.createCompilerHost(options);
const [parse, parsed] = [host.getSourceFile, new Map()];
let edit;
host.jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;
host.getSourceFile = (file, version) => {
  if (resolve(file) === edit?.file) return ts.createSourceFile(file, edit.text, version);
  if (!parsed.has(file)) parsed.set(file, parse(file, version));
  return parsed.get(file);
};
const create = (oldProgram) => ts.createProgram({ rootNames: fileNames, options, projectReferences, host, oldProgram });
const unedited = create();

// What other files can see of a file. It is unknown where it cannot be written.
function declarations(program, file) {
  let text;
  const { diagnostics } = program.emit(program.getSourceFile(file), (_, it) => (text = it), undefined, true, undefined, true);
  return diagnostics.length === 0 ? text : undefined;
}

// Whether a range is in the body of a function that says what it returns, so that no other file can tell.
function isHidden(node, start, end) {
  const holds = (it) => it && it.pos <= start && end <= it.end;
  const isIt = ts.isFunctionLike(node) && node.type && holds(node.body);
  return isIt || ts.forEachChild(node, (child) => holds(child) && isHidden(child, start, end));
}

const before = new Map();
function errors({ file, start, end }) {
  const original = unedited.getSourceFile(file);
  if (!original) return [];
  const program = create(unedited);
  const edited = program.getSourceFile(file);
  const own = [...program.getSyntacticDiagnostics(edited), ...program.getSemanticDiagnostics(edited)];
  if (own.length > 0 || isHidden(original, start, end)) return own;
  if (!before.has(file)) before.set(file, declarations(unedited, file));
  const now = declarations(program, file);
  return now !== undefined && now === before.get(file) ? [] : ts.getPreEmitDiagnostics(program);
}

process.stdout.write(READY);
createInterface({ input: process.stdin }).on("line", (line) => {
  edit = JSON.parse(line);
  process.stdout.write(ts.formatDiagnostics(errors(edit), host) + READY);
});
