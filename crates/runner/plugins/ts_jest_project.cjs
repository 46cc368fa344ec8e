// Woven code is not checked by ts-jest. This writes down what it would check, as it has resolved that from its settings.
"use strict";
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join, resolve } = require("node:path");
const { isDeepStrictEqual } = require("node:util");
const { projectOf } = require("./tsc.cjs");

// These say how files are found and written, so no edit is an error under one value and none under another.
const OPTIONS_OF_OUTPUT = [
  /^(composite|incremental|module|moduleResolution|noEmit|project|removeComments|skipLibCheck|tsBuildInfoFile)$/,
  /^(declaration|emitDeclaration|inlineSource|out|source)/,
];
const isRule = ([name, value]) => value !== undefined && !OPTIONS_OF_OUTPUT.some((it) => it.test(name));
const rulesOf = ({ options }) => Object.fromEntries(Object.entries(options).filter(isRule));

function resolved(config, [, tool, own]) {
  const options = { ...config.globals?.["ts-jest"], ...own };
  const loaded = require(tool);
  const transformer = (loaded.default ?? loaded).createTransformer(own);
  const settings = transformer._createConfigSet({ ...config, globals: { ...config.globals, "ts-jest": options } });
  return { tool, options, settings };
}

// For ES modules, some releases refuse a file in spite of `warnOnly` and `ignoreCodes`.
function checksTypes({ options, settings }) {
  return !settings.isolatedModules && options.diagnostics !== false && (settings.useESM || !options.diagnostics?.warnOnly);
}

// The files that the suite's `check` is known to hold to the same rules.
function filesOfCheck({ compilerModule, parsedTsConfig }, args) {
  if (!args) return [];
  const check = projectOf(compilerModule, args);
  return isDeepStrictEqual(rulesOf(check), rulesOf(parsedTsConfig)) ? check.fileNames : [];
}

function write({ tool, options, settings }, loadedFiles, args) {
  const { compilerModule: ts, parsedTsConfig, useESM } = settings;
  const isCompiled = (file) => parsedTsConfig.options.allowJs || /\.[cm]?tsx?$/.test(file);
  const fileNames = [...new Set([...parsedTsConfig.fileNames, ...loadedFiles.filter(isCompiled)])];
  const covered = new Set(filesOfCheck(settings, args));
  if (fileNames.every((file) => covered.has(file))) return;
  // ts-jest sets these as it compiles.
  const modules = {
    module: useESM ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS,
    moduleResolution: ts.ModuleResolutionKind.Node10 ?? ts.ModuleResolutionKind.NodeJs,
  };
  const project = {
    root: process.cwd(),
    tool,
    compiler: options.compiler ?? "typescript",
    options: { ...parsedTsConfig.options, ...modules },
    fileNames,
    filesOfCheck: [...covered],
    uncheckedFiles: fileNames.filter((file) => !settings.shouldReportDiagnostics(file)),
    ignoredCodes: useESM ? [] : settings._diagnostics.ignoreCodes,
  };
  writeFileSync(join(__dirname, "ts_jest_project.json"), JSON.stringify(project));
}

// `transforms` are those of ts-jest. Returns why the suite cannot be woven, if it cannot.
function handOverTypeCheck(config, transforms, tests) {
  try {
    const [first, ...others] = transforms.map((it) => resolved(config, it)).filter(checksTypes);
    if (!first) return;
    if (others.some((it) => !isDeepStrictEqual(it.options, first.options))) return "ts-jest has several sets of options";
    // Without one, most edits that ts-jest refuses would get the whole command.
    const check = join(__dirname, "check.json");
    if (!existsSync(check)) {
      return 'ts-jest may refuse an edit for its types; give the suite a `check`, such as ["npx", "tsc", "--noEmit"]';
    }
    const { tsc, mutated } = JSON.parse(readFileSync(check, "utf8"));
    // TypeScript does not follow a `require`, and ts-jest checks what that loads all the same.
    const required = mutated.map((file) => resolve(file));
    const loadedFiles = [...tests.map((it) => it.path), ...config.setupFiles, ...config.setupFilesAfterEnv, ...required];
    write(first, loadedFiles, tsc);
  } catch (error) {
    return `the settings of ts-jest cannot be read: ${error.message}`;
  }
}

module.exports = { handOverTypeCheck };
