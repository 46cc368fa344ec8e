# pytest exits 5 when it collects no test. No test was red, so that is no kill.
. "$CORPUS/lib.sh"
need pytest

audit
agree "$(verdict 'True with False')" inconclusive survived
