#!/usr/bin/env python3
"""Why is this run slow? An example of libgoodput from Python.

Usage: ib_write_bw server | python3 explain.py
"""
import ctypes
import json
import sys
from typing import Any, Dict, Sequence


class Argument(ctypes.Structure):
    """A gp_argument: one flag or operand, perhaps with a file's bytes."""

    _fields_ = [("name", ctypes.c_char_p), ("value", ctypes.c_char_p),
                ("bytes", ctypes.c_char_p), ("size", ctypes.c_size_t)]


class GoodputError(Exception):
    """A failure, whose `code` is a gp_code."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code: int = code


LIBRARY: ctypes.CDLL = ctypes.CDLL("libgoodput.so.1")
LIBRARY.gp_command_run.argtypes = [
    ctypes.c_char_p, ctypes.POINTER(Argument), ctypes.c_size_t,
    ctypes.c_void_p, ctypes.POINTER(ctypes.c_void_p), ctypes.c_char_p]
LIBRARY.gp_result_json.argtypes = [ctypes.c_void_p]
LIBRARY.gp_result_json.restype = ctypes.c_char_p
LIBRARY.gp_result_destroy.argtypes = [ctypes.c_void_p]
LIBRARY.gp_result_destroy.restype = None
ERROR_BYTES: int = 1024  # the size of a gp_error


def run(command: str, arguments: Sequence[Argument]) -> Dict[str, Any]:
    """Return what `goodput COMMAND ARGUMENTS --json` would print."""
    result = ctypes.c_void_p()
    error = ctypes.create_string_buffer(ERROR_BYTES)
    code: int = LIBRARY.gp_command_run(
        command.encode(), (Argument * len(arguments))(*arguments),
        len(arguments), None, ctypes.byref(result), error)
    if code != 0:
        raise GoodputError(code, error.value.decode(errors="replace"))
    try:
        answer: Dict[str, Any] = json.loads(LIBRARY.gp_result_json(result))
        return answer
    finally:
        LIBRARY.gp_result_destroy(result)


def main() -> None:
    """Print the verdict on standard input, and the causes that would fit."""
    paste = sys.stdin.buffer.read()
    try:
        answer = run("explain", [Argument(None, b"paste", paste, len(paste))])
    except GoodputError as error:
        sys.exit(str(error))
    for warning in answer["warnings"]:
        print("warning:", warning, file=sys.stderr)
    print("verdict:", answer.get("verdict", "nothing to judge"))
    for cause in answer["causes"]:
        print(f"cause: {cause['kind']} ({cause['support']})")


if __name__ == "__main__":
    main()
