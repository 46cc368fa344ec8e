// Checks the types of edits in a warm process. Each request is an edit and those that may follow, and the answer is the
// errors that the first causes. The first argument of the process has the codes of the lints.
"use strict";
const { resolve } = require("node:path");
const { createInterface } = require("node:readline");

const READY = "\n@redden is ready@";
const lints = new Set(process.argv[2].split(","));

// They are set once, by `serve`.
let ts, project, host, unedited;

const parsed = new Map();
let parse;

// With these texts in place of files, or as further ones.
function create(texts, oldProgram) {
  host.getSourceFile = (file, version) => {
    if (texts.has(resolve(file))) return ts.createSourceFile(file, texts.get(resolve(file)), version);
    if (!parsed.has(file)) parsed.set(file, parse(file, version));
    return parsed.get(file);
  };
  const added = [...texts.keys()].filter((file) => !oldProgram.getSourceFile(file));
  const { options, fileNames, projectReferences } = project;
  return ts.createProgram({ rootNames: [...fileNames, ...added], options, projectReferences, host, oldProgram });
}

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

const isError = ({ code }) => !lints.has(`TS${code}`) && !project.ignoredCodes?.includes(code);
const isChecked = (file) => !project.uncheckedFiles?.includes(file);

// What a file is refused for with no edit. A tool that is green has not looked at that file, or not in this way.
const usual = new Map();
function newErrors(file, diagnostics) {
  const errors = diagnostics.filter(isError);
  if (errors.length === 0 || !project.mayHaveErrors) return errors;
  const describe = ({ code, messageText }) => `${code} ${ts.flattenDiagnosticMessageText(messageText, "")}`;
  if (!usual.has(file)) usual.set(file, ts.getPreEmitDiagnostics(unedited, unedited.getSourceFile(file)).map(describe));
  const left = [...usual.get(file)];
  return errors.filter((error) => {
    const at = left.indexOf(describe(error));
    if (at >= 0) left.splice(at, 1);
    return at < 0;
  });
}

const before = new Map();
function errorsOf(edit, upcoming) {
  const { file, start, end } = edit;
  const source = unedited.getSourceFile(file);
  if (!source) return [];
  const checksItself = isChecked(file) && !project.filesOfCheck?.includes(file);
  const isLocal = isHidden(source, start, end);
  if (isLocal && !checksItself) return [];
  const inPlace = () => create(new Map([[file, apply(edit)]]), unedited);
  const [program, name] = canBeCopied(edit) ? [withCopy(edit, upcoming), nameOfCopy(edit)] : [inPlace(), file];
  if (checksItself) {
    const edited = program.getSourceFile(name);
    const own = newErrors(file, [...program.getSyntacticDiagnostics(edited), ...program.getSemanticDiagnostics(edited)]);
    if (own.length > 0 || isLocal) return own;
  }
  if (!before.has(file)) before.set(file, declarations(unedited, file));
  const now = declarations(program, name);
  if (now !== undefined && now === before.get(file)) return [];
  // Libraries do not import the project, and passed with no edit.
  const whole = name === file ? program : inPlace();
  const others = whole.getSourceFiles().filter((it) => !it.fileName.includes("/node_modules/") && isChecked(it.fileName));
  return others.flatMap((it) => newErrors(it.fileName, ts.getPreEmitDiagnostics(whole, it)));
}

// `ofTool` is a parsed tsconfig. It may also have `ignoredCodes`, `uncheckedFiles`, `mayHaveErrors`, and `filesOfCheck`,
// which are known to take each edit of their own.
function serve(compiler, ofTool) {
  ts = compiler;
  project = ofTool;
  host = ts.createCompilerHost(project.options);
  host.jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;
  parse = host.getSourceFile;
  unedited = create(new Map());
  process.stdout.write(READY);
  createInterface({ input: process.stdin }).on("line", (line) => {
    const [edit, ...upcoming] = JSON.parse(line);
    process.stdout.write(ts.formatDiagnostics(errorsOf(edit, upcoming), host).replaceAll(`.redden-${edit.id}`, "") + READY);
  });
}

module.exports = { serve };
