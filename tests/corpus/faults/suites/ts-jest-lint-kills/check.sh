# ts-jest fails a file of tests for any diagnostic. An unused name must kill nothing, and a wrong type is the compiler's
# kill, even in a file that a test imports as it runs. That holds with a `check`, which lets the suite be woven, too.
. "$CORPUS/lib.sh"
need node npm

echo '{"jest": {"preset": "ts-jest"}}' > package.json
npm install --silent --no-save --no-audit --no-fund jest@29.7.0 ts-jest@29.4 typescript@5.9 @types/jest@29 ||
    cannot_run "ts-jest cannot be installed"
put tsconfig.json << 'END'
{"compilerOptions": {"strict": true, "noUnusedLocals": true, "skipLibCheck": true, "lib": ["es2020"], "types": ["jest"]}}
END
put fill.ts << 'END'
export function fill(list: number[]): void {
  const unseen = 1;
  const seen = 2;
  list.push(unseen);
  list.push(seen);
}
END
put late.ts << 'END'
export function named(): string {
  let name: string;
  name = "a";
  return name;
}
export function note(log: number[]): void {
  const late = 1;
  log.push(late);
}
END
put all.test.ts << 'END'
import { fill } from "./fill";
test("fills", () => { const list: number[] = []; fill(list); expect(list).toContain(2); });
test("names", async () => expect((await import("./late")).named()).toBe("a"));
END
put redden.toml << 'END'
[[suite]]
language = "typescript"
files = ["fill.ts", "late.ts"]
command = ["node_modules/.bin/jest"]
END

has_true_verdicts() {
    exits 2 audit --mutators delete-call,delete-assignment --recheck 0
    agree "$(verdict 'push(unseen)')" survived
    agree "$(verdict 'push(late)')" survived
    agree "$(verdict 'push(seen)')" killed-by-test/assertion
    agree "$(verdict 'in named')" killed-by-compiler/type
}
has_true_verdicts
echo 'check = ["node_modules/.bin/tsc", "--noEmit"]' >> redden.toml
has_true_verdicts
never_says 'not woven'
