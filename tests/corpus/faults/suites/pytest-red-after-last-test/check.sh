# With `filterwarnings = error`, pytest fails at the end of its session for a file that was left open. The mutant that
# leaves it open must not be a survivor.
. "$CORPUS/lib.sh"

need pytest
exits 2 audit --mutators delete-call --recheck 0
agree "$(verdict 'self.file.close()')" killed-by-test inconclusive/harness
