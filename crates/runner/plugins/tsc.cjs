// Takes the place of `tsc`, with the codes of its lints and then the same arguments. Each request is an edit and those
// that may follow, and the answer is the errors that the first causes.
"use strict";
const { createRequire } = require("node:module");
const { join, resolve } = require("node:path");
const { createInterface } = require("node:readline");

const READY = "\n@redden is ready@";
const ts = createRequire(join(process.cwd(), "package.json"))("typescript");

const lints = new Set(process.argv[2].split(","));
const isError = ({ code }) => !lints.has(`TS${code}`);
const asked = ts.parseCommandLine(process.argv.slice(3));
const project = asked.options.project ?? ".";
const settings = ts.sys.directoryExists(project) ? ts.findConfigFile(resolve(project), ts.sys.fileExists) : project;
const { options, fileNames, projectReferences } = asked.fileNames.length
  ? asked
  : ts.getParsedCommandLineOfConfigFile(resolve(settings), asked.options, ts.sys);

const host = ts.createCompilerHost(options);
const [parse, parsed] = [host.getSourceFile, new Map()];
host.jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;

// With these texts in place of files, or as further ones.
function create(texts, oldProgram) {
  host.getSourceFile = (file, version) => {
    if (texts.has(resolve(file))) return ts.createSourceFile(file, texts.get(resolve(file)), version);
    if (!parsed.has(file)) parsed.set(file, parse(file, version));
    return parsed.get(file);
  };
  const added = [...texts.keys()].filter((file) => !oldProgram.getSourceFile(file));
  return ts.createProgram({ rootNames: [...fileNames, ...added], options, projectReferences, host, oldProgram });
}
const unedited = create(new Map());

function apply({ file, start, end, replacement }) {
  const { text } = unedited.getSourceFile(file);
  return text.slice(0, start) + replacement + text.slice(end);
}

// Whether a copy of the file can stand beside it and mean the same. Two copies of a class are two types, and they
// can meet through an import.
function canBeCopied({ file }) {
  const source = unedited.getSourceFile(file);
  if (!source || !ts.isExternalModule(source) || /\bdeclare\s+(global|module)\b/.test(source.text)) return false;
  return !(/\b(class|enum|Symbol)\b/.test(source.text) && /\b(from|import)\s*\(?["'][.@~#]/.test(source.text));
}

// Most of a check goes into the types of libraries, so the edits that are to come share one checker, each as a copy.
const nameOfCopy = ({ file, id }) => file.replace(/\.\w+$/, `.redden-${id}$&`);
let shared;
function withCopy(edit, upcoming) {
  if (!shared?.getSourceFile(nameOfCopy(edit))) {
    shared = create(new Map([edit, ...upcoming].filter(canBeCopied).map((it) => [nameOfCopy(it), apply(it)])), unedited);
  }
  return shared;
}

// What other files can see of a file. It is unknown where it cannot be written.
function declarations(program, file) {
  let text;
  const write = (name, written) => !name.endsWith(".map") && (text = written.replace(/\/\/# sourceMappingURL.*/, ""));
  const { diagnostics } = program.emit(program.getSourceFile(file), write, undefined, true, undefined, true);
  return diagnostics.length === 0 ? text : undefined;
}

// Whether a range is in the body of a function that says what it returns, so that no other file can tell.
function isHidden(node, start, end) {
  const holds = (it) => it && it.pos <= start && end <= it.end;
  const isIt = ts.isFunctionLike(node) && node.type && holds(node.body);
  return isIt || ts.forEachChild(node, (child) => holds(child) && isHidden(child, start, end));
}

const before = new Map();
function errors(edit, upcoming) {
  const { file, start, end } = edit;
  if (!unedited.getSourceFile(file)) return [];
  const inPlace = () => create(new Map([[file, apply(edit)]]), unedited);
  const [program, name] = canBeCopied(edit) ? [withCopy(edit, upcoming), nameOfCopy(edit)] : [inPlace(), file];
  const edited = program.getSourceFile(name);
  const own = [...program.getSyntacticDiagnostics(edited), ...program.getSemanticDiagnostics(edited)].filter(isError);
  if (own.length > 0 || isHidden(unedited.getSourceFile(file), start, end)) return own;
  if (!before.has(file)) before.set(file, declarations(unedited, file));
  const now = declarations(program, name);
  if (now !== undefined && now === before.get(file)) return [];
  // Libraries do not import the project, and passed with no edit.
  const whole = name === file ? program : inPlace();
  const others = whole.getSourceFiles().filter((it) => !it.fileName.includes("/node_modules/"));
  return others.flatMap((it) => ts.getPreEmitDiagnostics(whole, it)).filter(isError);
}

process.stdout.write(READY);
createInterface({ input: process.stdin }).on("line", (line) => {
  const [edit, ...upcoming] = JSON.parse(line);
  process.stdout.write(ts.formatDiagnostics(errors(edit, upcoming), host).replaceAll(`.redden-${edit.id}`, "") + READY);
});
