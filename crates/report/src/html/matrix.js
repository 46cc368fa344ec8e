
// The kill matrix, a test at a time.

let matrixRows;

// For each test, the mutants that it reaches, each with how it went red, or null if it did not.
function matrix() {
  if (matrixRows) return matrixRows;
  matrixRows = tests.map(() => new Map());
  for (const mutant of mutants) {
    if (mutant.verdict !== "killed-by-test" && mutant.verdict !== "survived") continue;
    for (const test of mutant.reach) matrixRows[test].set(mutant, null);
    for (const [test, cause] of mutant.kills) matrixRows[test].set(mutant, cause);
  }
  return matrixRows;
}

const partialNote = () =>
  !report.matrix &&
  element("p.faint", {}, prose("This run kept only each mutant's first killer, and reach only for survivors. `cargo redden tests` finds all."));

function testsView(words) {
  const rows = matrix()
    .map((row, test) => {
      const kills = [...row].filter(([, cause]) => cause);
      const own = kills.filter(([, cause]) => cause === "assertion").length;
      const alone = kills.filter(([mutant]) => mutant.kills.length === 1).length;
      return [test, row.size, kills.length, own, alone];
    })
    .filter(([test]) => words.every((word) => tests[test].toLowerCase().includes(word)))
    .toSorted((a, b) => a[3] - b[3]);
  const columns = ["test", "reaches", "kills", "by its own check", "as the only killer"];
  const body = table("tests", columns, rows, ([test, ...counts]) => [testName(test), ...counts]);
  return element("div.sheet", {}, element("h2", {}, "Tests, those with the fewest kills of their own first"), partialNote(), body);
}

const CELLS = {
  own: ["good", "✓", "killed by its own check"],
  other: ["doubtful", "!", "red by a panic, crash, hang or memory"],
  missed: ["minor", "·", "killed only by other tests"],
  survived: ["bad", "✗", "survived every test"],
};

function matrixCell([mutant, cause]) {
  const green = mutant.kills.length > 0 ? "missed" : "survived";
  const red = cause === "assertion" ? "own" : "other";
  const [tone, symbol, meaning] = CELLS[cause ? red : green];
  const edit = mutant.description.replace(` in ${mutant.function}`, "");
  const label = `line ${mutant.start.line}: ${edit}`;
  const properties = { href: mutantHref(mutant), title: meaning, ariaLabel: `${label}: ${meaning}` };
  return element("a", properties, element(`span.mark.${tone}`, {}, symbol), ` ${label}`);
}

function testView(test) {
  const functions = groupBy(matrix()[test], ([mutant]) => `${files[mutant.file].path}: ${mutant.function}`);
  const meanings = Object.values(CELLS).map(([tone, symbol, meaning]) =>
    element("span", {}, element(`span.mark.${tone}`, {}, symbol), ` ${meaning}`),
  );
  const row = ([name, cells]) => [name, element("div.cells", {}, paged(name, cells, matrixCell))];
  return element(
    "div.sheet",
    {},
    element("h2", {}, tests[test]),
    report.findings.filter((finding) => finding.reference === tests[test]).map(findingCard),
    partialNote(),
    element("p.row.faint", {}, meanings),
    table("functions", ["function", "the mutants that this test reaches"], [...functions], row),
  );
}
