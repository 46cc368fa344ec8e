
// Turns the names in a text into links: ids, places, tests, functions and the rows of a gate's tables.

const mutantsById = new Map(mutants.map((mutant) => [mutant.id, mutant]));
const filesByPath = new Map(files.map((file) => [file.path, file]));
const testsByName = new Map(tests.map((name, at) => [name, at]));
const functionsByName = groupBy(mutants.filter((mutant) => mutant.function), (mutant) => mutant.function);
const rowNames = new Set(report.tables.flatMap((it) => it.rows.map(([name]) => name)));

function hrefOf(name) {
  const [, path, line] = name.match(/^(.*?)(?::(\d+))?(?::\d+)?$/s);
  if (mutantsById.has(name)) return mutantHref(mutantsById.get(name));
  if (testsByName.has(name)) return testHref(testsByName.get(name));
  if (filesByPath.has(path)) return fileHref(filesByPath.get(path), line);
  const own = functionsByName.get(name);
  if (own?.every((mutant) => mutant.file === own[0].file)) return mutantHref(worstOf(own));
  return rowNames.has(name) ? rowHref(name) : null;
}

function linked(name, shown = name) {
  const target = hrefOf(name);
  return target ? element("a", { href: target }, shown) : shown;
}

// Outside a code span, a mere word may be a test's name by chance.
function linkedWords(text) {
  const words = text.split(/([\w./:-]*[\w/])/);
  return words.map((word, at) => (at % 2 && /[\d_:/]/.test(word) ? linked(word) : word));
}

// A sentence whose `code spans` are set as code. Inside a link it gets no links of its own.
function prose(text, hasLinks = true) {
  const code = (span) => {
    if (!hasLinks) return element("code", {}, span);
    return hrefOf(span) ? linked(span, element("code", {}, span)) : element("code", {}, linkedWords(span));
  };
  const parts = text.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/);
  return parts.map((part, at) => {
    if (at % 3 === 0) return hasLinks ? linkedWords(part) : part;
    return at % 3 === 2 ? code(part.trim()) : null;
  });
}

// A table's cell: a name, a list of names, or a sentence.
function cell(text) {
  const names = text.split(/(, )/);
  const isList = names.some((name) => !rowNames.has(name) && hrefOf(name));
  return isList ? names.map((name) => linked(name)) : prose(text);
}

const testName = (test) => element("a", { href: testHref(test) }, element("code", {}, tests[test]));
