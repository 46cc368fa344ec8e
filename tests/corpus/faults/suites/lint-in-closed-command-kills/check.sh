# One program lints and tests, in either order, as tox does. Its tests judge each edit, and its lint none.
. "$CORPUS/lib.sh"
need python3

put lib.py << 'END'
import time
def add(items):
    time.tzset()
    items.append(1)
END
put ci.py << 'END'
import sys
def lint(text):
    # The strict lint also refuses the mark by which redden sees code run.
    return "time." in text and ("strict" not in sys.argv or text.startswith("import"))
def test(add):
    items = []
    add(items)
    return items == [1]
def lints():
    return lint(open("lib.py").read())
def tests():
    return test(__import__("lib").add)
def reads_once():
    text = open("lib.py").read()
    return lint(text) and not exec(text, globals()) and test(add)
sys.exit(not eval(sys.argv[1]))
END
suite() {
    printf '[[suite]]\nlanguage = "python"\nfiles = ["lib.py"]\ncommand = ["python3", "-S", "ci.py", "%s", "%s"]\n' "$@" > redden.toml
}

has_true_verdicts() {
    suite "$@"
    exits 2 audit --mutators delete-call
    agree "$(verdict 'tzset')" survived
    agree "$(verdict 'append')" killed-by-test
}
has_true_verdicts 'lints() and tests()' strict
has_true_verdicts 'tests() and lints()' strict
has_true_verdicts 'lints() & tests()' lax

# The very text that it lints is then run, so the edit cannot be kept from the lint.
suite 'reads_once()' lax
exits 0 audit --mutators delete-call
agree "$(verdict 'tzset')" inconclusive/harness
says 'cannot be told from what runs the edited code'
agree "$(verdict 'append')" killed-by-test
suite 'reads_once()' strict
exits 5 audit --mutators delete-call
agree "$(verdict 'tzset')" inconclusive/harness
