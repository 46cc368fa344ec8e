# In a suite too, a red that confinement has caused is no kill, even if the code swallows the error.
. "$CORPUS/lib.sh"

export XDG_STATE_HOME=$work/state
mkdir "$XDG_STATE_HOME"
for engine in woven plain; do
    audit --engine $engine --recheck 0
    agree "$(verdict 'is_verbose with True')" inconclusive/wrong-reason
    agree "$(verdict 'True with False')" killed-by-test
done
