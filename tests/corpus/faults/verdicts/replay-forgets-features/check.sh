# A survivor of a run with --no-default-features is replayed in that build, also after a run of other mutants in
# another. A replay with other features does not change the run's report.
. "$CORPUS/lib.sh"

audit --mutators boundary --no-default-features --recheck 0
id=$(reported '["mutants"][0]["id"]')
exits 2 audit replay "$id"
says 'building as the earlier run did: `cargo test --no-default-features`'
agree "$(verdict 'with <=')" survived

exits 0 audit replay "$id" --features std
says 'its report keeps its verdicts'
agree "$(verdict 'with <=')" survived

audit --mutators classic -F 'with true' --recheck 0
exits 2 audit replay "$id"
