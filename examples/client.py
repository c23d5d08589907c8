"""Asks a Ranked Scheme model from Python, through `rksc serve`.

Try it from this folder's parent: python3 examples/client.py
"""

import json
import subprocess
from typing import Any


class ModelError(Exception):
    """A request that got no answer. Its argument has a `kind` and a `message`."""


class Model(subprocess.Popen[str]):
    """A running server. It ends with the `with` block."""

    def __init__(self, *command: str) -> None:
        pipe = subprocess.PIPE
        super().__init__(command, stdin=pipe, stdout=pipe, encoding="utf-8")

    def ask(self, function: str, *arguments: object, **options: object) -> Any:
        """Calls a provided function. The options are the other keys of a request."""
        assert self.stdin and self.stdout
        request = {"function": function, "arguments": arguments, **options}
        print(json.dumps(request), file=self.stdin, flush=True)
        if not (line := self.stdout.readline()):
            raise ChildProcessError(f"the server ended with status {self.wait()}")
        reply = json.loads(line)
        if "error" in reply:
            raise ModelError(reply["error"])
        return reply["answer"]


if __name__ == "__main__":
    with Model("rksc", "serve", "examples/tank.rks") as tank:
        print(tank.ask("levels", [2, 2, 0, 2], top=1))
        print(tank.ask("levels", [1, 1], question="best", budget={"seconds": 5}))
        try:
            tank.ask("levels", "full")
        except ModelError as error:
            print("an error of the", error.args[0]["kind"])
