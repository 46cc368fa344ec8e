# The portable back end cannot see who opens a file, so it tells a lint from a test by the command's steps.
. "$CORPUS/lib.sh"
need sh make
export REDDEN_BACK_END=portable

put lib.sh << 'END'
greet() {
    echo hello
    log greeted
}
log() { :; }
END
# Like a real linter, it refuses both the edit and redden's mark, and passes a file with next to nothing in it.
echo '! grep -q greet lib.sh || { grep -q "log greeted" lib.sh && ! grep -q ">>" lib.sh; }' > lint.txt
echo '. ./lib.sh; test "$(greet)" = hello' > test.txt
# redden cannot look into these, as it cannot into tox.
printf '#!/bin/sh\nfor part; do sh "$part.txt" || exit; done\n' > start.txt
mkdir bin
printf '#!/bin/sh\neval "$(cat start.txt)"\n' > bin/tool
chmod +x bin/tool
export PATH=$PWD/bin:$PATH
printf 'all:\n\t@tool test\n\ttool lint\n' > Makefile

has_verdicts() {
    printf '[[suite]]\nlanguage = "shell"\nfiles = ["lib.sh"]\ncommand = [%s]\n' "$1" > redden.toml
    audit --mutators delete-call --no-confine
    agree "$(verdict 'log greeted')" "$2"
    agree "$(verdict 'echo hello')" "$3"
}
has_verdicts '"sh", "-c", "tool lint && tool test"' survived killed-by-test
has_verdicts '"make"' survived killed-by-test
# A step that lints and then tests makes no survivor, even if another step runs the code.
has_verdicts '"sh", "-c", ". ./lib.sh && tool lint test"' inconclusive/harness killed-by-test
says 'may fail only for a lint'
# One that refuses any change at all cannot be seen to hold no test, but the other steps still kill.
cp lib.sh formatted
has_verdicts '"sh", "-c", "cmp lib.sh formatted && tool test"' inconclusive/harness killed-by-test
# A lint that comes after the tests in one step kills nothing.
has_verdicts '"tool", "test", "lint"' inconclusive/harness killed-by-test
