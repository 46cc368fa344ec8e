# The mutant writes a log under the user's state folder, which `cargo test` allows. If redden denies the write,
# the panic that follows is no kill.
. "$CORPUS/lib.sh"

export XDG_STATE_HOME=$work/state
mkdir "$XDG_STATE_HOME"
audit --mutators condition
agree "$(verdict 'with true')" "$(plainly src/lib.rs 's/if is_verbose/if true/')" inconclusive
