# A red that confinement has caused is no kill, even if nothing prints the error. A refusal that green runs meet too
# spoils no kill, and nor does an error that only looks like one.
. "$CORPUS/lib.sh"

export XDG_STATE_HOME=$work/state
# Only `usage` gets a stand-in, since the baseline writes nowhere else.
mkdir -p "$XDG_STATE_HOME/usage"
audit --mutators condition --recheck 0
agree "$(verdict 'is_verbose with true')" inconclusive/wrong-reason
agree "$(verdict 'is_new with true')" inconclusive/wrong-reason
says 'confinement may have caused'
agree "$(verdict 'is_double with true')" killed-by-test/assertion
agree "$(verdict 'is_locked with true')" killed-by-test/assertion
