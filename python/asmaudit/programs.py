"""Running external programs."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from asmaudit.errors import AuditError

Command = Sequence[str | int | float | Path]


def require(*programs: str) -> None:
    """Fail before any work is done if a program is not on PATH."""
    missing = [program for program in programs if shutil.which(program) is None]
    if missing:
        raise AuditError(f"not found on PATH: {', '.join(missing)}. Install from Debian or Bioconda (see the README).")


def run_piped(*commands: Command, stdout: IO[bytes] | None = None, cwd: Path | None = None) -> str:
    """Run commands as a pipe, with no shell, and return the first one's messages. Any failure is fatal."""
    require(*(str(command[0]) for command in commands))
    with ExitStack() as stack:
        logs = [stack.enter_context(tempfile.TemporaryFile()) for _ in commands]
        children: list[subprocess.Popen[bytes]] = []
        for command, log in zip(commands, logs, strict=True):
            upstream = children[-1].stdout if children else None
            is_last = len(children) == len(commands) - 1
            child = subprocess.Popen(
                [str(word) for word in command],
                stdin=upstream or subprocess.DEVNULL,
                stdout=(stdout or log) if is_last else subprocess.PIPE,
                stderr=log,
                cwd=cwd,
            )
            stack.enter_context(child)
            stack.callback(child.kill)
            children.append(child)
            if upstream:
                # Otherwise the writer would never learn that its reader has died.
                upstream.close()
        codes = [child.wait() for child in children]
        messages = []
        for log in logs:
            log.seek(0)
            messages.append(log.read().decode(errors="replace"))
    failures = [
        f"{command[0]} failed with status {code}:\n" + "\n".join(message.strip().splitlines()[-10:])
        for command, code, message in zip(commands, codes, messages, strict=True)
        if code
    ]
    if failures:
        raise AuditError("\n".join(failures))
    return messages[0]
