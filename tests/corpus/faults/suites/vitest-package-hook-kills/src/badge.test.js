import { show, shown } from "stage";
import { badge, size, tone } from "./badge.js";
for (const count of [1, 2]) {
  test(`shows ${count}`, () => {
    show([badge(count), tone(count), size(count)].join());
    expect(shown()).toEqual([`${count},calm,slim`]);
  });
}
