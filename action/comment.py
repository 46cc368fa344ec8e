"""comment.py FILE NAME: keeps one comment of a pull request or a merge request equal to this Markdown file.

NAME tells apart the comments of several projects in one repository. The token is in REDDEN_TOKEN.
"""

import http.client
import itertools
import json
import os
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PAGE = 100


@dataclass
class Thread:
    """The comments of one request."""

    address: str
    # A comment's id follows it.
    comment_address: str
    method_of_an_edit: str
    token: str

    def send(self, method: str, address: str, body: str | None = None) -> Any:
        data = None if body is None else json.dumps({"body": body}).encode()
        request = urllib.request.Request(address, data, {"Content-Type": "application/json"}, method=method)
        # A redirect may lead to another host, which must not get the token.
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)

    def find(self, marker: str) -> Any:
        for page in itertools.count(1):
            comments = self.send("GET", f"{self.address}?per_page={PAGE}&page={page}")
            found = [comment for comment in comments if comment["body"].startswith(marker)]
            if found or len(comments) < PAGE:
                return found[0] if found else None

    def keep(self, marker: str, text: str) -> None:
        body = f"{marker}\n{text}".strip()
        comment = self.find(marker)
        if comment is None:
            self.send("POST", self.address, body)
        elif comment["body"].strip() != body:
            self.send(self.method_of_an_edit, f"{self.comment_address}/{comment['id']}", body)


def thread_of_this_job(token: str) -> Thread:
    variables = os.environ
    if "CI_MERGE_REQUEST_IID" in variables:
        project = f"{variables['CI_API_V4_URL']}/projects/{variables['CI_MERGE_REQUEST_PROJECT_ID']}"
        notes = f"{project}/merge_requests/{variables['CI_MERGE_REQUEST_IID']}/notes"
        return Thread(notes, notes, "PUT", token)
    number = json.loads(Path(variables["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]["number"]
    issues = f"{variables['GITHUB_API_URL']}/repos/{variables['GITHUB_REPOSITORY']}/issues"
    return Thread(f"{issues}/{number}/comments", f"{issues}/comments", "PATCH", token)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    file, name = sys.argv[1:]
    token = os.environ.get("REDDEN_TOKEN")
    if not token:
        print("There is no comment, since REDDEN_TOKEN is not set.")
        return
    try:
        thread_of_this_job(token).keep(f"<!-- redden {name} -->", Path(file).read_text(encoding="utf-8"))
    except (OSError, http.client.HTTPException, ValueError) as error:
        # The verdict is the job's, so a fork's read-only token must not fail it.
        print(f"warning: the comment was not written: {error}. The token must be allowed to write to pull requests.")


if __name__ == "__main__":
    main()
