# Called round a step of a suite's command, with what to do and the step's number. Its files lie beside it.
# `loads` grows whenever marked code is run. `edited` and `unedited` are scripts that put those texts in place.
here=${0%/*}
case $1 in
    begin) cat "$here/loads" > "$here/loads-before-$2" ;;
    # The step has failed. It gets another run, with no edit, only if it has run none of the edited code.
    retry) [ "$(wc -c < "$here/loads")" = "$(wc -c < "$here/loads-before-$2")" ] && . "$here/unedited" ;;
    excuse) . "$here/edited" && echo "$2" >> "$here/excused" ;;
    fail) . "$here/edited"; exit 1 ;;
esac
