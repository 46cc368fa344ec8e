"""The least of an editor: it starts `cargo redden lsp`, and keeps what that says."""

import json
import queue
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

SECONDS = 600


class Editor:
    def __init__(self, command: list[str], root: Path, environment: dict[str, str]) -> None:
        self.root = root
        self.process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.messages: queue.Queue[Any] = queue.Queue()
        self.diagnostics: dict[str, list[Any]] = {}
        self.status = ""
        self.last_id = 0
        threading.Thread(target=self.read, daemon=True).start()
        capabilities = {"workspace": {"codeLens": {"refreshSupport": True}}}
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": capabilities})
        self.notify("initialized", {})

    def read(self) -> None:
        output = self.process.stdout
        assert output
        while head := output.readline():
            output.readline()
            self.messages.put(json.loads(output.read(int(head.split(b":")[1]))))
        self.messages.put(None)

    def send_bytes(self, body: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **fields: Any) -> None:
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **fields}).encode())

    def notify(self, method: str, parameters: Any) -> None:
        self.send(method=method, params=parameters)

    def wait_for(self, is_wanted: Callable[[Any], bool]) -> Any:
        while True:
            message = self.messages.get(timeout=SECONDS)
            if message is None:
                raise EOFError("the server has ended")
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            elif message.get("method") == "$/redden/status":
                self.status = message["params"]["text"]
            if is_wanted(message):
                return message

    def request(self, method: str, parameters: Any) -> Any:
        """Gives the whole response."""
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=parameters)
        return self.wait_for(lambda it: "method" not in it and it["id"] == self.last_id)

    def save(self, file: str, text: str) -> None:
        path = self.root / file
        path.write_bytes(text.encode())
        self.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

    def wait_until_judging(self) -> None:
        self.wait_for(lambda _: self.status == "judging")

    def wait_until_idle(self) -> None:
        self.wait_for(lambda _: self.status not in ("", "judging"))

    def save_and_wait(self, file: str, text: str) -> None:
        self.save(file, text)
        self.wait_until_judging()
        self.wait_until_idle()

    def lenses(self, file: str) -> dict[int, str]:
        """By their lines, from 0."""
        found = self.request("textDocument/codeLens", {"textDocument": {"uri": (self.root / file).as_uri()}})["result"]
        return {it["range"]["start"]["line"]: it["command"]["title"] for it in found or []}

    def close(self) -> int:
        """As when the editor dies."""
        assert self.process.stdin
        self.process.stdin.close()
        return self.process.wait(SECONDS)
