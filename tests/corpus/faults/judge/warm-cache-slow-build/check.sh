# Every build of this project takes 22 s, but with a warm cache the unmutated build takes none. The limit on a
# mutant's build must not follow from that, or a mutant that compiles is called killed-by-compiler.
. "$CORPUS/lib.sh"

exits 0 "$REDDEN" doctor --engine plain
audit --engine plain --mutators operator -F 'with \+'
agree "$(verdict 'with +')" "$(plainly src/lib.rs 's/n \* 2/n + 2/')"
