# An edit changes an inferred type, so that a file of tests no longer compiles. `check` leaves that file out, and ts-jest
# does not. So it is the compiler's kill, whether or not a test would be red, unless ts-jest is told not to check.
. "$CORPUS/lib.sh"
need node npm

echo '{}' > package.json
npm install --silent --no-save --no-audit --no-fund jest@29.7.0 ts-jest@29.4 typescript@5.9 @types/jest@29 ||
    cannot_run "ts-jest cannot be installed"
put tsconfig.json << 'END'
{"compilerOptions": {"strict": true, "skipLibCheck": true, "lib": ["es2020"], "types": ["jest"]}, "exclude": ["*.test.ts"]}
END
put lib.ts << 'END'
export function seen(list: number[]) {
  return list.slice();
}
export function unseen(list: number[]) {
  return list.concat();
}
export function untyped(list: number[]) {
  return list.reverse();
}
END
put a.test.ts << 'END'
import { seen, unseen, untyped } from "./lib";
test("copies", () => { const list: number[] = seen([1]); expect(list).toEqual([1]); });
test("joins", () => { const list: number[] = unseen([1]); });
test("turns", () => expect(untyped([1, 2])).toEqual([2, 1]));
END
put redden.toml << 'END'
[[suite]]
language = "typescript"
files = ["lib.ts"]
command = ["node_modules/.bin/jest"]
check = ["node_modules/.bin/tsc", "--noEmit"]
END

audit_with() {
    echo "{\"transform\": {\"[.]ts$\": [\"ts-jest\", $2]}}" > jest.config.json
    exits "$1" audit --mutators body --recheck 0
    never_says 'not woven'
    agree "$(verdict 'in untyped')" killed-by-test
}
audit_with 0 '{}'
agree "$(verdict 'in seen')" killed-by-compiler/type
agree "$(verdict 'in unseen')" killed-by-compiler/type

audit_with 2 '{"diagnostics": {"exclude": ["**/*.test.ts"]}}'
agree "$(verdict 'in seen')" killed-by-test
agree "$(verdict 'in unseen')" survived

# With no types to check, the suite needs no `check` to be woven.
edit redden.toml '/^check/d'
audit_with 2 '{"isolatedModules": true}'
agree "$(verdict 'in unseen')" survived
