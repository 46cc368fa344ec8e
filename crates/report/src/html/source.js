
// A file's highlighted source with verdicts in the margin, beside one mutant's evidence.

const CHUNK_LINES = 100;
const KEYWORDS =
  "as async await break class const continue crate def dyn elif else enum export extern fn for from func function " +
  "if impl import in let loop match mod move mut pub ref return self static struct super trait type unsafe use var where while";

function tokenPattern(path) {
  const kinds = {
    comment: path.endsWith(".py") ? /#.*/ : /\/\/.*|\/\*[^]*?\*\//,
    string: path.endsWith(".rs")
      ? /\b[bc]?r(?<fence>#*)"[^]*?"\k<fence>|"(?:[^"\\]|\\[^])*"|'(?:[^'\\\n]|\\.[^'\n]*)'/
      : /"""[^]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/,
    keyword: new RegExp(`\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b`),
    literal: /\b(?:\d\w*|true|false)\b/,
    type: /\b[A-Z]\w*/,
  };
  const branches = Object.entries(kinds).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`);
  return new RegExp(branches.join("|"), "gu");
}

// For each line, its [kind, text] pieces.
function tokenize({ path, source }) {
  const lines = [[]];
  const add = (kind, text) =>
    text.split("\n").forEach((piece, at) => {
      if (at > 0) lines.push([]);
      if (piece) lines.at(-1).push([kind, piece]);
    });
  let done = 0;
  for (const { 0: text, index, groups } of source.matchAll(tokenPattern(path))) {
    add("plain", source.slice(done, index));
    add(Object.keys(groups).find((kind) => groups[kind]), text);
    done = index + text.length;
  }
  add("plain", source.slice(done));
  return lines;
}

// Columns count characters; JavaScript counts UTF-16 units.
const offsetOf = (file, { line, column }) => [...(linesOf(file)[line - 1] ?? "")].slice(0, column - 1).join("").length;

// The part of a line that the mutant edits, as offsets.
function siteOn(file, line, mutant) {
  if (!mutant || line < mutant.start.line || line > mutant.end.line) return null;
  const from = line === mutant.start.line ? offsetOf(file, mutant.start) : 0;
  return [from, line === mutant.end.line ? offsetOf(file, mutant.end) : Infinity];
}

function codeLine(file, line, chosen) {
  const here = file.byLine.get(line) ?? [];
  const byState = groupBy(here, (mutant) => mutant.state);
  const marks = STATES.filter((state) => byState.has(state)).map((state) => {
    const some = byState.get(state);
    const first = some.find((mutant) => mutant.listed);
    const properties = { href: mutantHref(first ?? some[0]), title: `${some.length} ${state}` };
    return element(`a.mark.${state}${first ? "" : ".unlisted"}`, properties, SYMBOLS[state] + some.length);
  });
  const site = siteOn(file, line, chosen);
  let offset = 0;
  const code = file.tokens[line - 1].map(([kind, text]) => {
    const [from, to] = (site ?? [0, 0]).map((at) => Math.max(0, at - offset));
    offset += text.length;
    const edited = text.slice(from, to);
    return element(`span.${kind}`, {}, text.slice(0, from), edited && element("span.site", {}, edited), text.slice(to));
  });
  const name = `div.line${byState.has("survived") ? ".survived" : ""}${site ? ".chosen" : ""}`;
  return element(name, {}, element("span.margin", {}, marks), element("span.number", {}, line), element("span", {}, code));
}

// Lines are built a chunk at a time, as they come near the window.
function listing(file, focus, chosen) {
  file.tokens ??= tokenize(file);
  file.byLine ??= groupBy(file.mutants, (mutant) => mutant.start.line);
  const pane = element("div.pane", { id: "listing", tabIndex: 0 }, element("h2", {}, file.path));
  const watcher = new IntersectionObserver(
    (changes) => changes.filter((it) => it.isIntersecting).forEach((it) => it.target.fill()),
    { root: pane, rootMargin: "1000px" },
  );
  const length = linesOf(file).length;
  for (let first = 1; first <= length; first += CHUNK_LINES) {
    const size = Math.min(CHUNK_LINES, length - first + 1);
    const chunk = element("div", { style: `height: calc(${size} * var(--line))` });
    chunk.fill = () => {
      watcher.unobserve(chunk);
      chunk.replaceChildren(...Array.from({ length: size }, (_, at) => codeLine(file, first + at, chosen)));
    };
    pane.append(chunk);
    if (first <= focus && focus < first + size) {
      chunk.fill();
      chunk.children[focus - first].classList.add("chosen", "focus");
    } else {
      watcher.observe(chunk);
    }
  }
  return pane;
}

function sourceView({ file, line, mutant }) {
  const pane = listing(file, line, mutant);
  const panel = mutant ? evidencePanel(file, mutant) : resultList("in file", listed.filter((it) => files[it.file] === file));
  return element("div.split", {}, pane, element("aside.pane", { id: "evidence" }, panel));
}
