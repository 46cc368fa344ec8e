# A [patch] in .cargo/config.toml names a path dependency as one in Cargo.toml does. When that folder changes,
# old verdicts must not be reused.
. "$CORPUS/lib.sh"

audit -d app --mutators classic
agree "$(verdict '* with +')" killed-by-test
echo 'pub fn same(_: u32, _: u32) {}' > helper/src/lib.rs
audit -d app --mutators classic
cd app || exit
agree "$(verdict '* with +')" "$(plainly src/lib.rs 's/n \* 3/n + 3/')"
