
// The header's controls, the address bar and the keyboard.

const mutantsById = new Map(mutants.map((mutant) => [mutant.id, mutant]));
for (const group of report.groups) {
  for (const at of group.mutants) mutants[at].group = group;
}
const ranked = [
  ...report.groups.flatMap((group) => group.mutants.map((at) => mutants[at])),
  ...mutants.filter((mutant) => !mutant.group),
];
const DEFAULT_STATES = ["survived", "inconclusive"];
const ticked = new Set(DEFAULT_STATES);
let listed = [];
let chosen = null;

const searchWords = () => byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);

function searchText(mutant) {
  const names = mutant.kills.map(([test]) => test).concat(mutant.reach).map((test) => tests[test]);
  return [mutant.id, placeOf(mutant), mutant.function, mutant.description, mutant.mutator, ...names].join(" ").toLowerCase();
}

function applyFilters() {
  const [cause, mutator, words] = [byId("cause").value, byId("mutator").value, searchWords()];
  let unticked = 0;
  for (const mutant of mutants) {
    const matches =
      (!cause || mutant.cause === cause) &&
      (!mutator || mutant.mutator === mutator) &&
      words.every((word) => (mutant.searchText ??= searchText(mutant)).includes(word));
    mutant.listed = matches && ticked.has(mutant.state);
    if (matches && !mutant.listed) unticked += 1;
  }
  listed = ranked.filter((mutant) => mutant.listed);
  byId("matches").textContent = `${listed.length} listed${unticked > 0 ? `, ${unticked} more under other verdicts` : ""}`;
}

function isNarrowed() {
  const usual = ticked.size === DEFAULT_STATES.length && DEFAULT_STATES.every((state) => ticked.has(state));
  return !usual || ["search", "cause", "mutator"].some((id) => byId(id).value);
}

function addressParts() {
  try {
    return location.hash.slice(1).split("/").map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

function currentView() {
  const [first, name, line] = addressParts();
  chosen = mutantsById.get(first);
  if (chosen) return sourceView(files[chosen.file], chosen.start.line, chosen);
  const file = first === "file" && files.find((it) => it.path === name);
  if (file) return sourceView(file, Number(line));
  if (report.matrix && first === "tests") return testsView(searchWords());
  if (report.matrix && first === "test" && tests.includes(name)) return testView(tests.indexOf(name));
  const sheet = overview(listed, isNarrowed());
  if (first) sheet.prepend(element("p.badge.doubtful", { role: "alert" }, `This report has nothing at ${location.hash}.`));
  return sheet;
}

function draw() {
  byId("view").replaceChildren(currentView());
  byId("view").scrollTop = 0;
  byId("focus")?.scrollIntoView({ block: "center", inline: "start" });
}

// Changes the view at once, so that keys pressed in quick succession each count.
function go(hash) {
  history.pushState(null, "", hash);
  draw();
}

function step(by) {
  const at = listed.indexOf(chosen);
  const next = listed.at(at < 0 ? Math.min(by, 0) : (at + by) % listed.length);
  if (next) go(mutantHref(next));
}

function onFilter({ target }) {
  applyFilters();
  if (target.id === "search" && !["", "#tests"].includes(location.hash)) go("#");
  else draw();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("#search, select")) {
    if (event.key === "Enter" && event.target.id === "search") {
      event.target.blur();
      step(1);
    }
    return;
  }
  const action = { j: () => step(1), k: () => step(-1), "/": () => byId("search").select(), Escape: () => go("#") }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function stateBox(state, label) {
  const box = element("input", { type: "checkbox", name: state, checked: ticked.has(state) });
  box.oninput = () => (box.checked ? ticked.add(state) : ticked.delete(state));
  return element(`label.${state}`, {}, box, element("span.mark", {}, SYMBOLS[state]), label);
}

function buildHeader() {
  const { verdict, tone, score } = report.headline;
  document.title = `redden ${report.command}: ${verdict}`;
  Object.assign(byId("verdict"), { textContent: verdict, className: tone });
  byId("score").textContent = score;
  const byState = groupBy(mutants, (mutant) => mutant.state);
  for (const [word, count] of report.counts) {
    byId("states").append(stateBox(word, `${count} ${word}`));
    for (const part of word === "survived" ? ["accepted", "old"] : []) {
      if (byState.has(part)) byId("states").append(stateBox(part, `${byState.get(part).length} of them ${part}`));
    }
  }
  for (const key of ["cause", "mutator"]) {
    const values = [...new Set(mutants.map((mutant) => mutant[key]))].sort();
    byId(key).append(...values.map((value) => new Option(value, value)));
  }
  if (report.matrix) byId("nav").append(element("a", { href: "#tests" }, "Tests"));
  byId("theme").onclick = () => {
    const { style } = document.documentElement;
    const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
  };
}

buildHeader();
applyFilters();
draw();
document.querySelector("header").addEventListener("input", onFilter);
addEventListener("hashchange", draw);
addEventListener("keydown", onKey);
