// The report, and the pieces that every view is built from. No text is ever parsed as HTML.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const { mutants, files, tests } = report;
const PAGE_SIZE = 50;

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

// A sentence whose `code spans` are set as code.
function prose(text) {
  const parts = text.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/);
  return parts.map((part, at) => [part, null, element("code", {}, part.trim())][at % 3]);
}

// Shows the first page of `items`, and a button for the next.
function paged(items, render, container = element("div")) {
  const more = element("button.more", { type: "button" });
  let shown = 0;
  more.onclick = () => {
    const size = Math.max(PAGE_SIZE, shown);
    container.append(...items.slice(shown, shown + size).map(render));
    shown += size;
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
  };
  more.onclick();
  return [container, more];
}

function table(columns, rows, cellsOf = (row) => row) {
  const line = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const [body, more] = paged(rows, (row) => line("td", cellsOf(row)), element("tbody"));
  return [element("table", {}, element("thead", {}, line("th", columns)), body), more];
}

const mutantHref = (mutant) => `#${encodeURIComponent(mutant.id)}`;
const fileHref = (file, line = 1) => `#file/${encodeURIComponent(file.path)}/${line}`;
const testHref = (test) => `#test/${encodeURIComponent(tests[test])}`;
const placeOf = (mutant) => `${files[mutant.file].path}:${mutant.start.line}`;
const linesOf = (file) => (file.lines ??= file.source.replace(/\n$/, "").split("\n"));
const worstOf = (some) =>
  some.reduce((worst, it) => (STATES.indexOf(it.state) < STATES.indexOf(worst.state) ? it : worst));

function badge({ state, verdict, cause, settled }) {
  const details = [cause, state !== verdict && state, settled].filter(Boolean).join(", ");
  return element(`span.badge.${state}`, {}, `${SYMBOLS[state]} ${verdict} (${details})`);
}

function testName(test) {
  const name = element("code", {}, tests[test]);
  return report.matrix ? element("a", { href: testHref(test) }, name) : name;
}
