# Only two tests that run at once notice the mutant, through a folder. nextest runs them so, unless it is told not to.
. "$CORPUS/lib.sh"
need cargo-nextest

only=(--test-tool nextest --mutators condition,operator -F 'with true|\* with \+')
exits 2 audit "${only[@]}" --recheck all
agree "$(verdict 'is_shared with true')" killed-by-test/assertion
agree "$(verdict '* with +')" survived
says 'all stand'
exits 2 audit "${only[@]}" --recheck 0 -- --test-threads 1
agree "$(verdict 'is_shared with true')" survived
echo 'threads-required = 2' >> .config/nextest.toml
exits 2 audit "${only[@]}" --recheck 0
agree "$(verdict 'is_shared with true')" survived
