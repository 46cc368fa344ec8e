# A macro declares the variable. With the call gone the closure no longer holds it, or it has another type.
. "$CORPUS/lib.sh"

audit --mutators delete-call --recheck 0
agree "$(verdict 'in holds')" "$(plainly src/lib.rs 's/see(&held);//')"
agree "$(verdict 'in shifted')" "$(plainly src/lib.rs 's/widen(size);//')"
