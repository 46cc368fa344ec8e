# A gate covers a member that `cargo test` leaves out, and that member turns on a feature of the default one. The
# default member's mutants must still be judged without that feature.
. "$CORPUS/lib.sh"

audit tests --mutators classic -F 'with true'
agree "$(verdict 'is_small -> bool with true')" survived
agree "$(verdict 'is_long -> bool with true')" killed-by-test
