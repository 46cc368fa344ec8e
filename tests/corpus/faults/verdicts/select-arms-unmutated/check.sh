# All the logic of a function, with a limit that no test meets, stands in the arms of `tokio::select!`. It gets mutants.
. "$CORPUS/lib.sh"

exits 2 audit --mutators boundary,operator --recheck all
agree "$(verdict '> with >=')" survived
agree "$(verdict '* with +')" killed-by-test
agree "$(verdict '-= with +=')" survived/unreached
says 'all stand'
