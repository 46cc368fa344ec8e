
// The overview: the next step, findings, tables, the mutants that the filters list, and the files.

function overview(markedRow) {
  const { lead, next, figures, verdict, tone } = report.headline;
  const notes = [lead, ...report.headline.notes].filter(Boolean);
  const title = isNarrowed() ? "Mutants that match" : "Survivors: one entry for each missing test, the most pressing first";
  const results = (listed.length > 0 || isNarrowed()) && section(title, "results", resultList("results", listed));
  const gate = [
    report.findings.length > 0 && section("Findings", "findings", paged("findings", report.findings, findingCard)),
    report.tables.map((it, at) => tableSection(it, `table-${at}`, markedRow)),
  ];
  return element(
    "div.sheet",
    {},
    element("p.figures", {}, element(`b.mark.${tone}`, {}, prose(verdict, false)), " ", figures),
    next && !isNarrowed() && element("p.step", { id: "next" }, element("b", {}, "Next: "), prose(next)),
    address.filters.q ? [results, gate] : [gate, results],
    files.length > 0 && section("Files", "files", fileList()),
    notes.length > 0 && section("Notes", "notes", element("ul.notes", {}, notes.map((note) => element("li", {}, prose(note))))),
    report.appendices.map((it, at) => tableSection(it, `appendix-${at}`)),
    section("Legend", "legend", legend()),
  );
}

function tableSection({ title, columns, rows }, id, markedRow) {
  const marked = rows.findIndex(([name]) => name === markedRow);
  if (marked >= PAGE_SIZE) place.shown[id] = Math.max(place.shown[id] ?? 0, marked + 1);
  const built = section(title, id, table(id, columns, rows, (row) => row.map(cell)));
  if (marked >= 0) built.querySelector("tbody").children[marked].classList.add("chosen", "focus");
  return built;
}

function findingCard({ severity, rule, reference, location, message, impact, remedy }) {
  const name = element("b", {}, prose(reference, false));
  // A test's own file is not in the report, so its place leads to the test.
  const target = hrefOf(location) ?? hrefOf(reference);
  return element(
    "div.card.finding",
    {},
    element(
      "div.row",
      {},
      element(`span.badge.${severity}`, {}, `${severity}: ${rule}`),
      linked(reference, name),
      target ? element("a", { href: target }, location) : location,
    ),
    element("p", {}, prose(message)),
    element("p.faint", {}, "Impact: ", prose(impact)),
    element("p", {}, "Remedy: ", prose(remedy)),
  );
}

// The survivors of an entry share a card, so long as the filters list them all and nothing is searched for.
function resultList(name, some) {
  if (some.length === 0) return element("p.faint", {}, "Nothing is listed. Tick more verdicts, or clear the filters.");
  const cards = [...groupBy(some, (mutant) => (address.filters.q ? mutant : (mutant.entry ?? mutant)))].flatMap(([entry, own]) =>
    entry.mutants?.length === own.length ? [[entry.mutants[0], entry]] : own.map((mutant) => [mutant]),
  );
  return paged(name, cards, ([mutant, entry]) => mutantCard(mutant, entry));
}

function mutantCard(mutant, entry) {
  const killer = mutant.kills.slice(0, 1).map(([test]) => ["Killed by ", testName(test), "."]);
  const step = entry?.step ?? mutant.step;
  return element(
    "div.card",
    {},
    element(
      "div.row",
      {},
      badge(mutant),
      element("a.title", { href: mutantHref(mutant) }, entry ? prose(entry.title, false) : mutant.description),
      element("span.faint", {}, placeOf(mutant)),
    ),
    element("p.faint", {}, killer, prose(entry?.evidence ?? mutant.evidence.join(" "))),
    step && element("p", {}, prose(step)),
  );
}

function fileList() {
  const counts = ["survived", "killed", "other"].map((word) => element("span", {}, word));
  const heading = ["file, then function", "first line to last"].map((text) => element("span", {}, text));
  return [element("div.tally.faint", {}, heading, counts), paged("files", mostSurvivorsFirst(files, (file) => file.mutants), fileRow)];
}

function fileRow(file) {
  const [name, key] = [element("a", { href: fileHref(file) }, file.path), `open ${file.path}`];
  const details = element("details", { open: Boolean(place.shown[key]) }, tallyRow("summary", name, file.mutants, file));
  const fill = () => details.open && details.children.length === 1 && details.append(...functionList(file));
  details.ontoggle = () => {
    fill();
    place.shown[key] = details.open;
  };
  fill();
  return details;
}

function functionList(file) {
  const functions = [...groupBy(file.mutants, (mutant) => mutant.function)];
  return paged(`functions ${file.path}`, mostSurvivorsFirst(functions, ([, some]) => some), ([name, some]) => {
    const link = element("a", { href: mutantHref(worstOf(some)) }, name || "(outside any function)");
    return tallyRow("div", link, some, file);
  });
}

function mostSurvivorsFirst(items, mutantsOf) {
  const counted = items.map((item) => [mutantsOf(item).filter((it) => it.state === "survived").length, item]);
  return counted.toSorted(([a], [b]) => b - a).map(([, item]) => item);
}

function tallyRow(tag, name, some, file) {
  const byVerdict = groupBy(some, (mutant) => mutant.verdict);
  const [survived, killed] = ["survived", "killed-by-test"].map((verdict) => byVerdict.get(verdict)?.length ?? 0);
  const title = [...byVerdict].map(([verdict, own]) => `${own.length} ${verdict}`).join(", ");
  const figure = (count, state) => element(count > 0 ? `span.mark.${state}` : "span.faint", { title }, count);
  const figures = [figure(survived, "survived"), figure(killed, "killed-by-test"), figure(some.length - survived - killed, "untried")];
  return element(`${tag}.tally`, {}, element("span", {}, name), strip(some, file), figures);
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
