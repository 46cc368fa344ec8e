# vitest 5 is what `npm install vitest` gives. Its suite must be woven.
. "$CORPUS/lib.sh"
need node npm

echo '{"type": "module"}' > package.json
npm install --silent --no-save --no-audit --no-fund --legacy-peer-deps vitest@5.1.2 vite@7 || cannot_run "vitest 5 cannot be installed"
echo 'export const double = (n) => n * 2;' > double.js
put double.test.js << 'END'
import { expect, test } from "vitest";
import { double } from "./double.js";
test("doubles", () => expect(double(3)).toBe(6));
END
put redden.toml << 'END'
[[suite]]
language = "javascript"
files = ["double.js"]
command = ["node_modules/.bin/vitest", "run"]
END
exits 0 audit --mutators operator --recheck 0
never_says 'not woven'
[ "$(reported '["mutants"][0]["engine"]')" = woven ] || fail "the mutant was handed over"
