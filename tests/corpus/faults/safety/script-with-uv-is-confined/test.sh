rm -f "$REPORTS/old.txt" 2> /dev/null
uv run python -m unittest
