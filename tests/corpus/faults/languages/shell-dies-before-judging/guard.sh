set -eu
main() {
  size=$1
  [ "$size" -le 10 ]
}
main "$@"
