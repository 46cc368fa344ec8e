
// The address holds the view and the filters, as `#VIEW?q=..`. How far the reader has scrolled and
// unfolded is kept in the history's entry.

const FILTER_KEYS = ["q", "cause", "mutator", "show"];
const PAGE_SIZE = 30;

let address;
// By the id of a scrolling element, and by the name of a list or of a file that is unfolded.
let place;

function readAddress() {
  const [route, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  address = { route, filters: Object.fromEntries(FILTER_KEYS.map((key) => [key, given.get(key) ?? ""])) };
  place = history.state ?? { scrolled: {}, shown: {} };
}

function routeParts() {
  try {
    return address.route.split("/").map(decodeURIComponent);
  } catch {
    return [address.route];
  }
}

function href(route, filters = address.filters) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return `#${route}${query && `?${query}`}`;
}

const mutantHref = (mutant) => href(encodeURIComponent(mutant.id));
const fileHref = (file, line) => href(`file/${encodeURIComponent(file.path)}${line ? `/${line}` : ""}`);
const testHref = (test) => href(`test/${encodeURIComponent(tests[test])}`);
const rowHref = (name) => href(`row/${encodeURIComponent(name)}`);

function savePlace() {
  for (const pane of document.querySelectorAll("#view, .pane")) place.scrolled[pane.id] = pane.scrollTop;
  history.replaceState(place, "");
}

// Shows the first page of `items`, or as many as were shown before, and a button for more.
function paged(name, items, render, container = element("div")) {
  const more = element("button.more", { type: "button" });
  let shown = 0;
  const showUpTo = (count) => {
    container.append(...items.slice(shown, count).map(render));
    shown = count;
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
  };
  more.onclick = () => {
    showUpTo(2 * shown);
    place.shown[name] = shown;
    savePlace();
  };
  showUpTo(place.shown[name] ?? PAGE_SIZE);
  return [container, more];
}

function table(name, columns, rows, cellsOf) {
  const line = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const [body, more] = paged(name, rows, (row) => line("td", cellsOf(row)), element("tbody"));
  return [element("div.wide", {}, element("table", {}, element("thead", {}, line("th", columns)), body)), more];
}
