
// The header's controls and the keyboard. Each changes the address, and the page is drawn from that.

const THEME_KEY = "redden-theme";

// In a file's view: its file, line and mutant.
let opened;

function currentView() {
  const [first, name, line] = routeParts();
  const mutant = mutantsById.get(first);
  const file = mutant ? files[mutant.file] : first === "file" && filesByPath.get(name);
  opened = file && { file, mutant, line: mutant?.start.line ?? (Number(line) || 0) };
  if (opened) return sourceView(opened);
  if (first === "tests") return testsView(searchWords());
  if (first === "test" && testsByName.has(name)) return testView(testsByName.get(name));
  if (first === "row" && rowNames.has(name)) return overview(name);
  const sheet = overview();
  if (first) sheet.prepend(element("p.badge.doubtful", { role: "alert" }, `This report has nothing at #${address.route}.`));
  return sheet;
}

function showControls() {
  const { q, cause, mutator } = address.filters;
  for (const [id, value] of Object.entries({ search: q, cause, mutator })) {
    if (byId(id).value !== value) byId(id).value = value;
  }
  for (const box of byId("states").querySelectorAll("input")) box.checked = shownStates().includes(box.name);
  byId("matches").textContent = `${listed.length} listed${hiddenByState > 0 ? `, ${hiddenByState} more under other verdicts` : ""}`;
  byId("clear").hidden = !isNarrowed();
  byId("home").href = href("");
  byId("nav").replaceChildren(element("a", { href: href("") }, "Overview"), element("a", { href: href("tests") }, "Tests"));
}

function draw() {
  const lastRoute = address?.route;
  readAddress();
  applyFilters();
  showControls();
  const isFiltering = byId("filters").contains(document.activeElement);
  if (!isFiltering && address.route !== lastRoute) byId("unfold").ariaExpanded = "false";
  byId("view").replaceChildren(currentView());
  byId("view").scrollTop = 0;
  document.querySelector(".focus")?.scrollIntoView({ block: "center", inline: "start" });
  for (const [id, top] of Object.entries(place.scrolled)) byId(id)?.scrollTo({ top });
  // The keys that scroll go to whatever has the focus.
  if (!isFiltering) (byId("listing") ?? byId("view")).focus({ preventScroll: true });
}

// Changes the view at once, so that keys pressed in quick succession each count.
function go(hash, replaces = false) {
  savePlace();
  history[replaces ? "replaceState" : "pushState"](null, "", hash);
  draw();
}

// Within the open file by line, and from its end on to the next file.
function stepByLine(by) {
  if (!opened) return stepByEntry(by);
  const inOrder = by > 0 ? mutants : mutants.toReversed();
  const { file, mutant, line } = opened;
  const isLater = (it) => by * (it.file - files.indexOf(file) || it.start.line - line || (line ? 1 : by)) > 0;
  const from = mutant ? inOrder.indexOf(mutant) + 1 : inOrder.findIndex(isLater);
  const next = inOrder.find((it, at) => from >= 0 && at >= from && it.listed) ?? inOrder.find((it) => it.listed);
  if (next) go(mutantHref(next));
}

function stepByEntry(by) {
  const firsts = [...groupBy(listed, (mutant) => mutant.entry ?? mutant).values()];
  const at = firsts.findIndex((some) => some.includes(opened?.mutant));
  const next = firsts.at(at < 0 ? Math.min(by, 0) : (at + by) % firsts.length);
  if (next) go(mutantHref(next[0]));
}

function onFilter({ target }) {
  const filters = { ...address.filters, q: byId("search").value, cause: byId("cause").value, mutator: byId("mutator").value };
  if (target.type === "checkbox") {
    filters.show = [...byId("states").querySelectorAll(":checked")].map((box) => box.name).join(",") || "none";
  }
  const isSearch = target.id === "search";
  const route = isSearch && address.route !== "tests" ? "" : address.route;
  // One step back undoes a whole search, and not one letter of it.
  go(href(route, filters), isSearch && Boolean(address.filters.q) && route === address.route);
}

const KEYS = {
  j: () => stepByLine(1),
  k: () => stepByLine(-1),
  n: () => stepByEntry(1),
  p: () => stepByEntry(-1),
  Escape: () => go(href("")),
  "/": () => {
    byId("unfold").ariaExpanded = "true";
    byId("search").focus();
    byId("search").select();
  },
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.id === "search" && event.key === "Enter") {
    event.target.blur();
    stepByEntry(1);
  } else if (!event.target.matches("#search, select") && Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
}

function stateBox(state, label) {
  const box = element("input", { type: "checkbox", name: state });
  return element(`label.${state}`, {}, box, element("span.mark", {}, SYMBOLS[state]), label);
}

function buildHeader() {
  const { verdict, tone, score } = report.headline;
  const title = [`redden ${report.command}`, report.project].filter(Boolean).join(" · ");
  document.title = `${title}: ${verdict.replaceAll("`", "")}`;
  byId("home").textContent = report.project || "redden";
  byId("home").title = title;
  Object.assign(byId("verdict"), { className: tone, title: verdict });
  byId("verdict").append(element("span", {}, prose(verdict, false)));
  byId("score").textContent = score;
  const byState = groupBy(mutants, (mutant) => mutant.state);
  for (const [word, count] of report.counts) {
    byId("states").append(stateBox(word, `${count} ${word}`));
    for (const part of word === "survived" ? ["accepted", "old"] : []) {
      if (byState.has(part)) byId("states").append(stateBox(part, `${byState.get(part).length} of them ${part}`));
    }
  }
  for (const key of ["cause", "mutator"]) {
    const values = [...new Set(mutants.map((mutant) => mutant[key]))].toSorted();
    byId(key).append(...values.map((value) => new Option(value, value)));
  }
  byId("clear").onclick = () => go(href(address.route, {}));
  byId("unfold").onclick = ({ target }) => (target.ariaExpanded = String(target.ariaExpanded !== "true"));
}

// A browser may deny a page its storage, and the theme then lasts until it is closed.
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem(THEME_KEY, theme);
    return localStorage.getItem(THEME_KEY) ?? "";
  } catch {
    return theme ?? "";
  }
}

function setUpTheme() {
  const { style } = document.documentElement;
  style.colorScheme = storedTheme();
  byId("theme").onclick = () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = storedTheme(isDark ? "light" : "dark");
  };
}

history.scrollRestoration = "manual";
byId("view").tabIndex = -1;
buildHeader();
setUpTheme();
draw();
byId("filters").addEventListener("input", onFilter);
addEventListener("keydown", onKey);
addEventListener("popstate", draw);
for (const leaving of ["click", "scrollend", "beforeunload"]) addEventListener(leaving, savePlace, true);
