
// All that is known of one mutant.

function diff(file, { start, end, replacement }) {
  const lines = linesOf(file).slice(start.line - 1, end.line);
  const text = lines.join("\n");
  const after = (lines[end.line - start.line] ?? "").slice(offsetOf(file, end));
  const before = text.slice(0, offsetOf(file, start));
  const indent = before.match(/^\s*/)[0];
  const side = (tag, sign, middle) => {
    const edited = element("mark", {}, middle.replaceAll(`\n${indent}`, "\n").replaceAll("\n", `\n${sign}`));
    const isGone = !(before + middle + after).trim();
    return element(tag, {}, sign, isGone ? element("i", {}, "(nothing)") : [before.trimStart(), edited, after]);
  };
  const original = text.slice(before.length, text.length - after.length);
  return element("pre.diff", {}, side("del", "- ", original), side("ins", "+ ", replacement));
}

function command(text) {
  const code = element("code", {}, text);
  const button = element("button.copy", { type: "button", ariaLabel: `Copy ${text}` }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  };
  return element("div.command", {}, code, button);
}

function evidencePanel(file, mutant) {
  const list = (title, items, render) =>
    items.length > 0 && [element("h3", {}, `${title} (${items.length})`), paged(title, items, (it) => element("div", {}, render(it)))];
  const sibling = (other) => [
    element(`span.mark.${other.state}`, { title: other.state }, `${SYMBOLS[other.state]} `),
    element("a", { href: mutantHref(other) }, other.description),
    " ",
    element("span.faint", {}, other.file === mutant.file ? `line ${other.start.line}` : placeOf(other)),
  ];
  const members = mutant.entry?.mutants.filter((other) => other !== mutant) ?? [];
  const others = file.byLine.get(mutant.start.line).filter((other) => other !== mutant && (!other.entry || other.entry !== mutant.entry));
  const facts = [placeOf(mutant), `mutator: ${mutant.mutator}`, mutant.engine && `engine: ${mutant.engine}`];
  return [
    element("div.row", {}, badge(mutant), element("a", { href: mutantHref(mutant) }, element("code", {}, mutant.id))),
    element("h2", {}, mutant.description),
    diff(file, mutant),
    mutant.evidence.map((sentence) => element("p", {}, prose(sentence))),
    mutant.step && element("p.step", {}, prose(mutant.step)),
    ["replay", "show"].map((verb) => command(`cargo redden ${verb} ${mutant.id}`)),
    members.length > 0 &&
      element("div.members", {}, list("In the same entry", members, sibling).toSpliced(1, 0, element("p", {}, prose(mutant.entry.title, false)))),
    list("Killed by", mutant.kills, ([test, cause]) => [testName(test), ` (${cause})`]),
    mutant.failure && element("pre", {}, mutant.failure),
    list("Reached by", mutant.reach, testName),
    list("Also on this line", others, sibling),
    element("p.faint", {}, facts.filter(Boolean).join(" · ")),
    mutant.verdict === "survived" && element("p.faint", {}, element("b", {}, `${mutant.cause}: `), CAUSES[mutant.cause]),
  ];
}
