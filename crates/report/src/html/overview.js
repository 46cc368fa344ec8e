
// The overview: the next step, findings, tables, the files, and the mutants that the filters list.

function overview(listed, narrowed) {
  const { notes, next } = report.headline;
  const section = (title, id, body) => element("section", { id }, element("h2", {}, title), body);
  const title = narrowed ? "Mutants that match" : "Survivors, the most pressing first";
  const results = section(title, "results", resultList(listed));
  if (narrowed) return element("div.sheet", {}, results);
  return element(
    "div.sheet",
    {},
    next && element("p.step", {}, element("b", {}, "Next: "), prose(next)),
    element("ul.notes", {}, notes.map((note) => element("li", {}, prose(note)))),
    report.findings.length > 0 && section("Findings", "findings", paged(report.findings, findingCard)),
    report.tables.map((it, at) => section(it.title, `table-${at}`, table(it.columns, it.rows))),
    files.length > 0 && section("Files", "files", fileList()),
    listed.length > 0 && results,
    report.appendices.map((it, at) => section(it.title, `appendix-${at}`, table(it.columns, it.rows))),
  );
}

function findingCard({ severity, rule, reference, location, message, impact, remedy }) {
  const [, path, line] = location.match(/^(.*?)(?::(\d+))?(?::\d+)?$/s);
  const file = files.find((it) => it.path === path);
  const place = file ? element("a", { href: fileHref(file, line) }, location) : location;
  return element(
    "div.card",
    {},
    element("div.row", {}, element(`span.badge.${severity}`, {}, `${severity}: ${rule}`), element("b", {}, reference), place),
    element("p", {}, prose(message)),
    element("p.faint", {}, "Impact: ", prose(impact)),
    element("p", {}, "Remedy: ", prose(remedy)),
  );
}

// Survivors that one test would settle share a card, so long as the filters list them all.
function resultList(listed) {
  if (listed.length === 0) return element("p.faint", {}, "Nothing matches. Tick more verdicts, or clear the search.");
  const isWhole = (group) => group?.mutants.every((at) => mutants[at].listed);
  const cards = [...groupBy(listed, (mutant) => mutant.group ?? mutant).values()].flatMap((some) =>
    isWhole(some[0].group) ? [[some[0], some[0].group]] : some.map((mutant) => [mutant]),
  );
  return paged(cards, ([mutant, group]) => mutantCard(mutant, group));
}

function mutantCard(mutant, group) {
  const killer = mutant.kills.slice(0, 1).map(([test]) => ["Killed by ", testName(test), "."]);
  const step = group?.step ?? mutant.step;
  return element(
    "div.card",
    {},
    element(
      "div.row",
      {},
      badge(mutant),
      element("a", { href: mutantHref(mutant) }, prose(group?.title ?? mutant.description)),
      element("span.faint", {}, placeOf(mutant)),
    ),
    element("p.faint", {}, killer, prose(group?.evidence ?? mutant.evidence.join(" "))),
    step && element("p", {}, prose(step)),
  );
}

function fileList() {
  const legend = report.counts.map(([verdict]) => element(`span.mark.${verdict}`, { title: verdict }, SYMBOLS[verdict]));
  const heading = ["file, then function", "first line to last; tall marks are survivors"];
  const fileRow = (file) => {
    const name = element("a", { href: fileHref(file) }, file.path);
    const details = element("details", {}, tallyRow("summary", name, file.mutants, file));
    details.addEventListener("toggle", () => details.append(...functionList(file)), { once: true });
    return details;
  };
  return [
    element("div.tally.faint", {}, heading.map((text) => element("span", {}, text)), legend),
    paged(mostSurvivorsFirst(files, (file) => file.mutants), fileRow),
  ];
}

function functionList(file) {
  const functions = [...groupBy(file.mutants, (mutant) => mutant.function)];
  return paged(mostSurvivorsFirst(functions, ([, some]) => some), ([name, some]) => {
    const link = element("a", { href: mutantHref(worstOf(some)) }, name || "(outside any function)");
    return tallyRow("div", link, some, file);
  });
}

function mostSurvivorsFirst(items, mutantsOf) {
  const counted = items.map((item) => [mutantsOf(item).filter((it) => it.state === "survived").length, item]);
  return counted.sort(([a], [b]) => b - a).map(([, item]) => item);
}

function tallyRow(tag, name, some, file) {
  const byVerdict = groupBy(some, (mutant) => mutant.verdict);
  const cells = report.counts.map(([verdict]) => {
    const count = byVerdict.get(verdict)?.length ?? 0;
    return element(count > 0 ? `span.mark.${verdict}` : "span.faint", { title: verdict }, count);
  });
  return element(`${tag}.tally`, {}, element("span", {}, name), strip(some, file), cells);
}

// The file from left to right. Each fiftieth shows its worst state, by height as well as colour.
function strip(some, file) {
  const length = linesOf(file).length;
  const slots = groupBy(some, (mutant) => Math.min(49, Math.floor(((mutant.start.line - 1) * 50) / length)));
  const marks = [...slots].map(([slot, inSlot]) => {
    const worst = worstOf(inSlot);
    const title = `line ${worst.start.line}: ${worst.state}`;
    return element(`a.${worst.state}`, { href: mutantHref(worst), title, tabIndex: -1, style: `left: ${slot * 2}%` });
  });
  return element("span.strip", {}, marks);
}
