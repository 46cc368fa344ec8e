# One program lints and then tests, as tox does, so no step can be excused. An edit that its lint refuses is no kill, and
# one that its test notices is.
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
text = open("lib.py").read()
if "time." not in text or "--strict" in sys.argv and not text.startswith("import"):
    sys.exit("lib.py: not tidy")
print("testing")
import lib
items = []
lib.add(items)
assert items == [1]
END
# The strict lint also refuses the mark by which redden sees code run.
for flag in --lax --strict; do
    printf '[[suite]]\nlanguage = "python"\nfiles = ["lib.py"]\ncommand = ["python3", "ci.py", "%s"]\n' $flag > redden.toml
    exits 0 audit --mutators delete-call
    agree "$(verdict 'tzset')" inconclusive/harness
    says 'the command fails before it runs the edited code'
    agree "$(verdict 'append')" killed-by-test
done
