# The edit cannot be kept from these lints. They kill nothing all the same, and the tests still do.
. "$CORPUS/lib.sh"
need sh node

has_no_false_kill() {
    printf '[[suite]]\nlanguage = "%s"\nfiles = ["%s"]\ncommand = [%s]\n' "$@" > redden.toml
    audit --mutators delete-call
    agree "$(verdict 'log')" inconclusive/harness survived
    agree "$(verdict 'hello')" killed-by-test
}

printf 'greet() {\n    echo hello\n    log greeted\n}\nlog() { :; }\n' > lib.sh
printf 'check() { . "$1"; test "$(greet)" = hello; }\nlint() { grep -q "log greeted" "$1"; }\n' > steps.sh
# The lint reads the copy that is run.
has_no_false_kill shell lib.sh '"sh", "-c", ". ./steps.sh; cp lib.sh built; check ./built && lint built"'
# It opens the file at the same moment as the test.
has_no_false_kill shell lib.sh '"sh", "-c", ". ./steps.sh; lint lib.sh & check ./lib.sh && wait $!"'

# It follows a test that runs the file where no mark can be written.
printf 'function greet(say, log) {\n  say("hello")\n  log(1)\n}\n' > lib.js
put ci.js << 'END'
const read = () => require("fs").readFileSync("lib.js", "utf8")
let said
require("vm").runInNewContext(read() + ";greet(say, () => {})", { say: (it) => (said = it) })
process.exit(said === "hello" && read().includes("log(1)") ? 0 : 1)
END
has_no_false_kill javascript lib.js '"node", "ci.js"'
