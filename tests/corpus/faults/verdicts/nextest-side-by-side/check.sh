# Only two tests that run at once notice the mutant, through a folder. nextest runs them so, unless it is told not to.
# Neither a group with room for both, nor a profile that is not in use, tells it that.
. "$CORPUS/lib.sh"
need cargo-nextest

only=(--test-tool nextest --mutators condition,operator -F 'with true|\* with \+')
cat >> .config/nextest.toml << 'END'
[test-groups]
desks.max-threads = 2
[[profile.default.overrides]]
filter = 'all()'
test-group = 'desks'
[profile.ci]
threads-required = 2
END
exits 2 audit "${only[@]}" --recheck all
agree "$(verdict 'is_shared with true')" killed-by-test/assertion
agree "$(verdict '* with +')" survived
says 'all stand'
never_says 'not run side by side'
exits 2 audit "${only[@]}" --recheck 0 -- --test-threads 1
agree "$(verdict 'is_shared with true')" survived
never_says 'not run side by side'
exits 2 audit "${only[@]}" --recheck 0 -- --profile ci
agree "$(verdict 'is_shared with true')" survived
says 'sets `threads-required`, so the tests are not run side by side'
