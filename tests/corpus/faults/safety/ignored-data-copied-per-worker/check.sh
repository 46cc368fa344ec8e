# A small project has an ignored folder of data. The room that it takes must not grow with the number of workers, and
# none of it may stay in the cache. A test that writes into such a file must still find it unchanged each time.
. "$CORPUS/lib.sh"

commit_all
mkdir data
head -c 20M /dev/urandom > data/samples.bin
head -c 1M /dev/zero > data/state.bin
put test_state.py << 'END'
import os, unittest
from sums import mix


class State(unittest.TestCase):
    def test_finds_the_file_as_it_was(self):
        mix(7, 3)
        with open("data/state.bin", "ab") as state:
            state.write(b"x")
        self.assertEqual(os.path.getsize("data/state.bin"), (1 << 20) + 1)
END
# How much else the cache holds depends on the machine, so only the data's own files are counted.
"$REDDEN" -o "$out" -j 8 --mutators operator --recheck 0 > "$log" 2>&1 &
while kill -0 $! 2> /dev/null; do
    find "$XDG_CACHE_HOME" -type f -size +19M -printf '%i\n' 2> /dev/null | sort -u | wc -l >> "$work/counts"
    sleep 0.05
done
wait $!
says " 0 inconclusive"
! grep -q '"test": "[^"]*test_finds' "$out/report.json" || fail "one worker's write has killed another's mutant"
# The test's write makes the job start again, and one walk may see the file of each start.
most=$(sort -n "$work/counts" | tail -n 1)
[ "$most" = 1 ] || [ "$most" = 2 ] || fail "the cache held $most copies of the large file at once"
for file in data/*; do
    left=$(find "$XDG_CACHE_HOME" -type f \( -name "${file#*/}" -o -size "$(wc -c < "$file")c" \))
    [ -z "$left" ] || fail "$file has stayed in the cache, as $left"
done
