# Landlock can only grant a path that exists. A `writable` folder that the tests make themselves, as on a fresh
# CI machine, must work on the first run.
. "$CORPUS/lib.sh"

mkdir "$work/state"
export APP_STATE=$work/state/app
echo "writable = [\"$APP_STATE\"]" > redden.toml
exits 0 audit --mutators classic
