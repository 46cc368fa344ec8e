# shellcheck shell=bash
# What the check.sh cases share. Each starts in a copy of its own folder, with: . "$CORPUS/lib.sh"
set -u

# The scratch folder that holds the copy. It is removed when the case ends.
work=$(dirname "$PWD")
# Where `audit` writes and `verdict` reads. For one call: out=$work/other audit
out=$work/out
# What the last `audit` or `redden` printed.
log=$work/log
redden_args=("$@")

# fail MESSAGE: redden did wrong.
fail() {
    [ ! -f "$log" ] || tail -n 8 "$log"
    echo "$1"
    exit 1
}

# cannot_run MESSAGE: this machine cannot set the scene. The case fails all the same.
cannot_run() {
    echo "$1"
    exit 99
}

# need TOOL..
need() {
    local tool
    for tool; do
        command -v "$tool" > /dev/null || cannot_run "$tool is not on the PATH"
    done
}

# put FILE: writes standard input there, and makes its folder.
put() {
    mkdir -p "$(dirname "$1")" && cat > "$1"
}

# edit FILE SED-SCRIPT: the script must change the file.
edit() {
    sed "$2" "$1" > "$work/edited"
    ! cmp -s "$1" "$work/edited" || cannot_run "$2 changes nothing in $1"
    cat "$work/edited" > "$1"
}

# audit [COMMAND] ARGS..: runs redden, and returns its exit code.
audit() {
    local command=run
    if [[ ${1:--} != -* ]]; then
        command=$1
        shift
    fi
    "$REDDEN" "$command" -o "$out" -j 2 "${redden_args[@]}" "$@" > "$log" 2>&1
}

# redden ARGS..: as `audit`, with no arguments added. It is for the commands that judge nothing, such as `list`.
redden() {
    "$REDDEN" "$@" > "$log" 2>&1
}

# exits CODE[,CODE..] COMMAND..: the command must end with one of these codes.
exits() {
    "${@:2}"
    local code=$?
    [[ ,$1, == *,$code,* ]] || fail "\`${*:2}\` ended with $code, expected $1"
}

# verdict TEXT: prints VERDICT/CAUSE of the one mutant whose name holds the text.
verdict() {
    python3 - "$out/report.json" "$1" << 'END'
import json, sys
found = [it for it in json.load(open(sys.argv[1]))["mutants"] if sys.argv[2] in it["name"]]
print("{verdict}/{cause}".format(**found[0]) if len(found) == 1 else f"{len(found)} mutants match")
END
}

# reported SUBSCRIPTS: prints that part of the report, as in: reported '["mutants"][0]["id"]'
reported() {
    python3 -c "import json, sys; print(json.load(sys.stdin)$1)" < "$out/report.json"
}

# cargo_test: plain `cargo test`, which leaves no target folder in the project.
cargo_test() {
    CARGO_TARGET_DIR=$work/target cargo test > "$work/cargo-test.log" 2>&1
}

# is_green: the project must pass under plain `cargo test`, or the case shows nothing.
is_green() {
    cargo_test || cannot_run "$(tail -n 8 "$work/cargo-test.log")"$'\n'"plain cargo test is red"
}

# plainly FILE SED-SCRIPT: prints the verdict of plain `cargo test` on that edit, and undoes it.
plainly() {
    cp "$1" "$work/unedited"
    edit "$1" "$2"
    if cargo_test; then
        echo survived
    elif grep -q 'could not compile' "$work/cargo-test.log"; then
        echo killed-by-compiler
    else
        echo killed-by-test
    fi
    cat "$work/unedited" > "$1"
}

# agree GOT RIGHT..: what `verdict` printed must be one of the rest, each VERDICT or VERDICT/CAUSE.
agree() {
    local right
    for right in "${@:2}"; do
        [[ $1 == */* && ($1 == "$right" || $1 == "$right"/*) ]] && return
    done
    fail "redden says: $1; expected one of: ${*:2}"
}

# says TEXT: the last `audit` must have printed it.
says() {
    grep -qF -- "$1" "$log" || fail "redden did not say: $1"
}

# never_says TEXT: the last `audit` must not have printed it, in either case of letters.
never_says() {
    ! grep -iF -- "$1" "$log" || fail "redden said: $1"
}

# commit_all: makes the project a repository if it is none, and commits all that is not ignored.
commit_all() {
    git init -q . && git add -A && git -c user.name=Example -c user.email=example@example.invalid commit -qm change
}

# is_nowhere TEXT PATH..: no file under these paths may hold the text.
is_nowhere() {
    local found
    found=$(grep -rlF -- "$1" "${@:2}")
    [ -z "$found" ] || fail "$1 is in $found"
}
