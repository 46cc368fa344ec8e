# Called round a step of a suite's command, with what to do and the step's number. Its files lie beside it.
# `loads` grows whenever marked code is run. `edited` and `unedited` are scripts that put those texts in place.
# A call of a step is written as the step's number and the call's. If there is a file `excusable`, it lists the only
# calls that may be excused.
here=${0%/*}
# Two shells may be in the same step at once.
own=$here/step-$2-$PPID
case $1 in
    begin)
        echo >> "$here/calls-$2"
        echo "$2" $(wc -l < "$here/calls-$2") > "$own-call"
        wc -c < "$here/loads" > "$own-loads"
        ;;
    # The step has failed. It gets another run, with no edit, only if it has run none of the edited code.
    retry)
        read -r loads < "$own-loads"
        [ "$loads" -eq $(wc -c < "$here/loads") ] || exit 1
        [ ! -e "$here/excusable" ] || grep -qxFf "$own-call" "$here/excusable" || exit 1
        . "$here/unedited"
        ;;
    excuse) . "$here/edited" && cat "$own-call" >> "$here/excused" ;;
    fail) . "$here/edited"; exit 1 ;;
esac
