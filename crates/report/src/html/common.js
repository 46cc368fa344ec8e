// The report, and the pieces that every view is built from. No text is ever parsed as HTML.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const { mutants, files, tests, entries } = report;

// A state is a verdict, except that accepted and old survivors are set apart. The worst is first.
const SYMBOLS = {
  survived: "✗",
  inconclusive: "?",
  old: "↺",
  accepted: "≈",
  "killed-by-test": "✓",
  "killed-by-compiler": "◆",
  rejected: "⊘",
  untried: "○",
};
const STATES = Object.keys(SYMBOLS);

for (const mutant of mutants) {
  mutant.state = mutant.verdict;
  if (mutant.verdict === "survived" && mutant.old) mutant.state = "old";
  if (mutant.accepted) mutant.state = "accepted";
}
for (const entry of entries) {
  entry.mutants = entry.mutants.map((at) => mutants[at]);
  for (const mutant of entry.mutants) mutant.entry = entry;
}
for (const [index, inFile] of groupBy(mutants, (mutant) => mutant.file)) {
  files[index].mutants = inFile;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

// `name` is a tag with any classes, as in "a.mark". Empty children are dropped.
function element(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  if (classes.length > 0) node.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const section = (title, id, ...body) => element("section", { id }, element("h2", {}, title), body);
const placeOf = (mutant) => `${files[mutant.file].path}:${mutant.start.line}`;
const linesOf = (file) => (file.lines ??= file.source.replace(/\n$/, "").split("\n"));
const worstOf = (some) =>
  some.reduce((worst, it) => (STATES.indexOf(it.state) < STATES.indexOf(worst.state) ? it : worst));

function badge({ state, verdict, cause, settled }) {
  const details = [cause, state !== verdict && state, settled].filter(Boolean).join(", ");
  const title = verdict === "survived" ? CAUSES[cause] : "";
  return element(`span.badge.${state}`, { title }, `${SYMBOLS[state]} ${verdict} (${details})`);
}

const CAUSES = {
  unreached: "No test runs the code. A test is missing.",
  uninfected: "Tests run it, but the edit changes no value that they bring. An input is missing.",
  unnoticed: "The edit changes a value, and no test objects. A check is missing, or an input for which the value counts.",
  reached: "Tests stay green with it. Whether the edit changes a value was not measured.",
};

function legend() {
  const term = (name, meaning) => [element("dt", {}, name), element("dd", {}, meaning)];
  const symbols = STATES.map((state) => element("span", {}, element(`span.mark.${state}`, {}, SYMBOLS[state]), ` ${state}`));
  const keys = { "j k": "next and previous by line", "n p": "by entry", "/": "search", Esc: "overview" };
  return [
    element("dl", {}, Object.entries(CAUSES).map(([cause, meaning]) => term(cause, meaning))),
    element("p.row", {}, symbols),
    element("p.row", {}, Object.entries(keys).map(([key, use]) => element("span", {}, element("kbd", {}, key), ` ${use}`))),
  ];
}
