# One step both lints and tests: a function whose lint comes last, or a script whose lint refuses any change. The lint
# kills nothing, and the tests of that step still see the edit.
. "$CORPUS/lib.sh"
need sh

put lib.sh << 'END'
greet() {
    echo hello
    log greeted
}
log() { :; }
END
cp lib.sh formatted
echo '. ./lib.sh; greet' > greet
echo 'test "$(sh greet)" = hello' > silent
printf 'set -e\nmain() {\n    sh silent\n    grep -q "log greeted" lib.sh\n}\nmain\n' > main.sh
echo 'cmp lib.sh formatted && sh silent' > both

for command in '"sh", "main.sh"' '"sh", "-c", "sh greet && sh both"'; do
    printf '[[suite]]\nlanguage = "shell"\nfiles = ["lib.sh"]\ncommand = [%s]\n' "$command" > redden.toml
    exits 2 audit --mutators delete-call
    agree "$(verdict 'log greeted')" survived
    agree "$(verdict 'echo hello')" killed-by-test
done
