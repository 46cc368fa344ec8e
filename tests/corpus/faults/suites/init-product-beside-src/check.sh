# `src` holds only a site, and the tests run the code in `lib`. `init` must write a suite for `lib` alone.
. "$CORPUS/lib.sh"

for page in a b c d e; do
    put "src/$page.py" <<< 'WIDTH = 40 * 2'
done
put scripts/release.py <<< 'print(1 + 1)'
put lib/dates.py << 'END'
def weeks(days):
    return days // 7
END
put test_dates.py << 'END'
import unittest
from lib import dates


class Dates(unittest.TestCase):
    def test_weeks(self):
        self.assertEqual(dates.weeks(14), 2)
END
exits 0 redden init
says 'no test runs the code in src'
grep -qxF 'files = ["lib/**/*.py"]' redden.toml || fail "$(grep 'files = ' redden.toml)"
