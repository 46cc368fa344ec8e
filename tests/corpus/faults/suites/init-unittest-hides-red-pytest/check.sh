# One pytest test is red. `init` must say so, and not write a green suite for unittest, which collects none of the plain
# test functions; what they kill would be said to survive.
. "$CORPUS/lib.sh"
need pytest
PATH=$(dirname "$(command -v pytest)"):$PATH

put dates.py << 'END'
def weeks(days):
    return days // 7


def hours(days):
    return days * 24
END
put test_old.py << 'END'
import unittest, dates


class Old(unittest.TestCase):
    def test_weeks(self):
        self.assertEqual(dates.weeks(14), 2)
END
put test_new.py << 'END'
import os, dates


def test_hours():
    assert dates.hours(2) == 48


def test_calendar_service():
    assert os.environ["CALENDAR_THAT_IS_NOT_SET_UP"]
END
exits 0 redden init
says 'the suite for python is commented out'
says test_calendar_service
