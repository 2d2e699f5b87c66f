# Written by `go test ./cmd/asbefore -run PythonModule -update`. Do not edit.
"""The flags of the commands."""

from os import PathLike
from typing import Literal, TypedDict, Union

Word = Union[str, PathLike[str], None]
Words = Union[Word, list[str], tuple[Union[str, PathLike[str]], ...]]


class CompareOptions(TypedDict, total=False):
    allow_unsandboxed: bool
    api_key_env: Word
    assume: Words
    backend: Words
    both_solvers: bool
    budget: str
    cache_dir: Word
    config: Word
    cvc5: Word
    dafny: Word
    edited_only: bool
    endpoint: Word
    fail_on: Literal["unproved", "unexamined", "untested", "counterexample", "never"]
    jobs: int
    lean: Word
    model: Word
    model_timeout: str
    new_overlay: Words
    new_python: Word
    no_cache: bool
    no_exec: bool
    no_fingerprints: bool
    old_overlay: Words
    old_python: Word
    out: Word
    overlay: Words
    python: Word
    release: bool
    repo: Word
    save: Word
    staged: bool
    timeout: str
    try_: Words
    z3: Word


class VerifyOptions(TypedDict, total=False):
    all: bool
    allow_unsandboxed: bool
    assume: Words
    backend: Words
    both_solvers: bool
    cache_dir: Word
    candidates: bool
    config: Word
    contract: Word
    cvc5: Word
    dafny: Word
    ensures: Words
    fail_on: Literal["unproved", "unexamined", "untested", "counterexample", "never"]
    jobs: int
    lean: Word
    no_cache: bool
    no_exec: bool
    out: Word
    overlay: Words
    python: Word
    requires: Words
    save: Word
    time_limit: int
    timeout: str
    width: int
    z3: Word


class InferOptions(TypedDict, total=False):
    certain: bool
    config: Word
    jobs: int
    python: Word
