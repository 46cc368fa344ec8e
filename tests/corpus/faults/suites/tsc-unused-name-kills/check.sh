# tsconfig.json has `noUnusedLocals`, as Vite's templates do, and `init` adds tsc as the check. An unused name is a lint,
# and a lint never kills: a deleted call that no test misses is a survivor.
. "$CORPUS/lib.sh"
need node npm

echo '{"scripts": {"test": "node --test"}}' > package.json
npm install --silent --no-save --no-audit --no-fund typescript@5 || cannot_run "TypeScript cannot be installed"
echo '{"compilerOptions": {"strict": true, "noUnusedLocals": true, "types": [], "lib": ["es2020"]}, "include": ["src"]}' > tsconfig.json
put src/pay.ts << 'END'
function refuseNegative(amount: number): void {
  if (amount < 0) throw new Error("negative");
}

export function pay(balance: number, amount: number): number {
  refuseNegative(amount);
  return balance - amount;
}
END
put pay.test.js << 'END'
// Loads TypeScript without checking it, as vitest and tsx do.
const { transpile } = require("typescript");
const source = require("node:fs").readFileSync("src/pay.ts", "utf8");
require("node:test")("pays", () => {
  const exports = {};
  new Function("exports", transpile(source, { module: 1 }))(exports);
  require("node:assert").equal(exports.pay(10, 3), 7);
});
END
put redden.toml << 'END'
[[suite]]
language = "typescript"
files = ["src/**/*.ts"]
command = ["node", "pay.test.js"]
check = ["node_modules/.bin/tsc", "--noEmit", "--skipLibCheck"]
END
exits 2 audit --mutators delete-call
agree "$(verdict refuseNegative)" survived

# The checker that stays running gives the same verdict.
edit redden.toml 's/"node", /"node", "--test", /'
exits 2 audit --mutators delete-call --recheck 0
agree "$(verdict refuseNegative)" survived

# So does a command that compiles first.
edit redden.toml '/^check/d; s|^command.*|command = ["sh", "-c", "node_modules/.bin/tsc --noEmit \&\& node pay.test.js"]|'
exits 2 audit --mutators delete-call
agree "$(verdict refuseNegative)" survived
