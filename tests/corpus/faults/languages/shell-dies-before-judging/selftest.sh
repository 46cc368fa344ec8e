set -e
bash guard.sh 5
