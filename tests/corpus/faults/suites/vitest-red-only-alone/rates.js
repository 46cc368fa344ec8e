const table = {};

export function load() {
  table.eur = 2;
}

export function rate(currency) {
  load();
  return table[currency];
}
