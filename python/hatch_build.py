"""Puts the binary into the wheel, as a script, so that running it starts no Python."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binaries of `make release`, with their platforms' tags. They need no C library, and Go 1.26 needs macOS 12.
RELEASED = {
    "asbefore-linux-amd64": "manylinux2014_x86_64",
    "asbefore-linux-arm64": "manylinux2014_aarch64",
    "asbefore-darwin-amd64": "macosx_12_0_x86_64",
    "asbefore-darwin-arm64": "macosx_12_0_arm64",
}

# What would turn the build to another machine or repository. Go runs git for the version, and where pre-commit installs
# asbefore in the middle of a commit, git's variables name the user's own index.
NOT_FOR_GO = {"GOOS", "GOARCH", "GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}


class Binary(BuildHookInterface):  # type: ignore[misc]
    """Takes the binary that ASBEFORE_BINARY names, or else compiles one for this machine."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="asbefore-wheel-")
        binary = os.path.abspath(os.environ.get("ASBEFORE_BINARY") or self.compile())
        platform = RELEASED.get(os.path.basename(binary)) or re.sub("[-.]", "_", sysconfig.get_platform())
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["shared_scripts"][binary] = "asbefore"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def compile(self) -> str:
        if sys.platform not in ("linux", "darwin"):
            sys.exit("asbefore runs on Linux and macOS; on Windows, install it under WSL")
        if not shutil.which("go"):
            sys.exit("installing asbefore from source needs Go 1.26 or later on PATH; install Go, or install a wheel")
        binary = os.path.join(self.scratch.name, "asbefore")
        command = ["go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/asbefore"]
        env = {name: value for name, value in os.environ.items() if name not in NOT_FOR_GO}
        if subprocess.run(command, cwd=self.root, env=env).returncode != 0:
            sys.exit("asbefore could not be compiled; read Go's message, and check that `go version` is 1.26 or later")
        return binary
