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
"$REDDEN" -o "$out" -j 8 --mutators operator --recheck 0 > "$log" 2>&1 &
while kill -0 $! 2> /dev/null; do
    # du would count a file twice if it lost its other links during the walk.
    find "$XDG_CACHE_HOME" -type f -printf '%i %k\n' 2> /dev/null | sort -u |
        awk '{ sum += $2 } END { print int(sum / 1024) }' >> "$work/sizes"
    sleep 0.05
done
wait $!
says " 0 inconclusive"
! grep -q '"test": "[^"]*test_finds' "$out/report.json" || fail "one worker's write has killed another's mutant"
most=$(sort -n "$work/sizes" | tail -n 1)
[ "$most" -ge 20 ] && [ "$most" -lt 70 ] || fail "21 MiB of ignored data took $most MiB"
[ "$(du -sm "$XDG_CACHE_HOME" | cut -f1)" -lt 15 ] || fail "the data has stayed in the cache"
