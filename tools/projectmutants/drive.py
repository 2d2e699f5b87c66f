"""Run the driver on standard input in the current folder, a statement at a time as the interactive prompt would.

An exception shows only as its class, since a proof says nothing of messages.
"""

import ast
import contextlib
import io
import os
import re
import sys


def main() -> None:
    driver = ast.parse(sys.stdin.read())
    sys.path[:0] = [os.path.abspath("src"), os.getcwd()]
    namespace: dict[str, object] = {"__name__": "driver"}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for statement in driver.body:
            print(">>>", ast.unparse(statement).partition("\n")[0])
            try:
                exec(compile(ast.Interactive([statement]), "driver.py", "single"), namespace)
            except SystemExit as stop:
                print("exits with", stop.code)
            except Exception as error:
                print("raises", type(error).__name__)
    print(re.sub(r" at 0x[0-9a-f]+", "", printed.getvalue()), end="")


if __name__ == "__main__":
    main()
