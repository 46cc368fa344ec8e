triple() {
    echo $(($1 * 3))
}
