# However a command's tests come by the code, they kill. However its lint objects, it does not.
. "$CORPUS/lib.sh"

put src/a.sh << 'END'
big() { [ "$1" -gt 10 ]; }
low() { [ "$1" -lt "$2" ]; }
END
put steps.sh << 'END'
check() { ! big 10 && low 1 2; }
lint() { ! grep -q -- ' -le '; }
build_if_changed() { cmp -s src/a.sh built.sh || cp src/a.sh built.sh; }
END
cp src/a.sh built.sh

has_true_verdicts() {
    printf '. ./steps.sh\n%s\n' "$1" > ci.sh
    printf '[[suite]]\nlanguage = "shell"\nfiles = ["src/a.sh"]\ncommand = ["bash", "ci.sh"]\n' > redden.toml
    exits 2 audit --mutators boundary
    agree "$(verdict 'with -ge')" killed-by-test
    agree "$(verdict 'with -le')" survived
}
has_true_verdicts 'build_if_changed; . ./built.sh; check'
has_true_verdicts 'bash src/a.sh; eval "$(grep "() {" src/a.sh)"; check'
has_true_verdicts 'cat src/a.sh > built.sh; . ./built.sh; check && cat src/a.sh | lint'
has_true_verdicts '. src/a.sh; check || exit 1; cat src/a.sh | lint || exit 255'
has_true_verdicts 'cat src/a.sh | lint || { echo "not ok 1 - src/a.sh"; exit 1; }; . src/a.sh; check'
