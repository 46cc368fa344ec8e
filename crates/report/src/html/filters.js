
// Which mutants the address's filters list, and in what order.

const USUAL_STATES = ["survived", "inconclusive"];
const ranked = [...entries.flatMap((entry) => entry.mutants), ...mutants.filter((mutant) => !mutant.entry)];

let listed = [];
let hiddenByState = 0;
let listedFor;

const searchWords = () => address.filters.q.toLowerCase().split(/\s+/).filter(Boolean);
const isNarrowed = () => Object.values(address.filters).some(Boolean);

// A search or a cause looks under every verdict, until the reader ticks a box.
function shownStates() {
  const { show, q, cause } = address.filters;
  if (show) return show.split(",");
  return q.trim() || cause ? STATES : USUAL_STATES;
}

// From 0, for the mutant's own id, to 4, for one of its tests. Infinity if the word does not fit.
function distance(mutant, word) {
  const [where, inFunction] = [placeOf(mutant).toLowerCase(), mutant.function.toLowerCase()];
  const namesTest = (test) => tests[test].toLowerCase().includes(word);
  if (word.length >= 4 && mutant.id.startsWith(word)) return 0;
  if (/:\d+(:\d+)?$/.test(word)) return `/${where}`.endsWith(`/${word.replace(/(:\d+):\d+$/, "$1")}`) ? 1 : Infinity;
  if (inFunction === word || inFunction.endsWith(`::${word}`)) return 1;
  if (inFunction.includes(word) || mutant.id.startsWith(word)) return 2;
  if (`${where} ${mutant.description} ${mutant.mutator}`.toLowerCase().includes(word)) return 3;
  return mutant.kills.some(([test]) => namesTest(test)) || mutant.reach.some(namesTest) ? 4 : Infinity;
}

function applyFilters() {
  if (listedFor === href("")) return;
  listedFor = href("");
  const [{ cause, mutator }, words, states] = [address.filters, searchWords(), shownStates()];
  hiddenByState = 0;
  for (const mutant of mutants) {
    mutant.distance = Math.max(-1, ...words.map((word) => distance(mutant, word)));
    const fits = (!cause || mutant.cause === cause) && (!mutator || mutant.mutator === mutator) && mutant.distance < Infinity;
    mutant.listed = (fits && states.includes(mutant.state)) || mutant.distance === 0;
    if (fits && !mutant.listed) hiddenByState += 1;
  }
  listed = ranked.filter((mutant) => mutant.listed).toSorted((a, b) => a.distance - b.distance);
}
