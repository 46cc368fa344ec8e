export function install(checker) {
  checker.define("even", (it) => it % 2 === 0, true);
}
