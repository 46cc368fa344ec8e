# A test that goes red because JSON.parse throws has judged the mutant. The word SyntaxError in its output must not make
# the verdict inconclusive/harness.
. "$CORPUS/lib.sh"
need node

exits 0 audit --mutators text
