# The GitLab recipe keeps the cache inside the project. Cargo then finds the project's config twice, in the copy
# and above it, and joins the two lists of flags.
. "$CORPUS/lib.sh"

is_green
XDG_CACHE_HOME=$PWD/.cache exits 0 audit --mutators classic
