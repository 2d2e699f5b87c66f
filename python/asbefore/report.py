# Written by `go test ./cmd/asbefore -run PythonModule -update`. Do not edit.
"""The JSON report. A field that it leaves out is empty, zero or None."""

from dataclasses import dataclass, field
from typing import Literal, Optional


@dataclass(frozen=True)
class Place:
    kind: str = ""
    name: str = ""
    certain: str = ""
    likely: str = ""
    basis: str = ""


@dataclass(frozen=True)
class Inferred:
    path: str = ""
    name: str = ""
    line: int = 0
    places: list[Place] = field(default_factory=list)
    reason: str = ""


@dataclass(frozen=True)
class Inference:
    schema: int = 0
    python: str = ""
    functions: list[Inferred] = field(default_factory=list)


@dataclass(frozen=True)
class Environment:
    executable: str = ""
    python: str = ""


@dataclass(frozen=True)
class Revision:
    revision: str = ""
    commit: str = ""
    environment: Optional[Environment] = None


@dataclass(frozen=True)
class Versions:
    old: str = ""
    new: str = ""


@dataclass(frozen=True)
class Fingerprints:
    old: str = ""
    new: str = ""


@dataclass(frozen=True)
class Contract:
    requires: list[str] = field(default_factory=list)
    ensures: list[str] = field(default_factory=list)
    cost: str = ""
    width: int = 0


@dataclass(frozen=True)
class Obligation:
    kind: str = ""
    clause: str = ""
    clause_path: str = ""
    clause_line: int = 0
    path: str = ""
    line: int = 0
    why: str = ""


@dataclass(frozen=True)
class Missing:
    kind: str = ""
    text: str = ""
    types: str = ""
    clause: str = ""
    proved: bool = False


@dataclass(frozen=True)
class Prover:
    name: str = ""
    version: str = ""
    options: str = ""


@dataclass(frozen=True)
class Proof:
    by: str = ""
    backends: list[str] = field(default_factory=list)
    provers: list[Prover] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    strategy: str = ""
    bundle: str = ""


@dataclass(frozen=True)
class Operation:
    path: str = ""
    line: int = 0
    what: str = ""


@dataclass(frozen=True)
class Stop:
    old: Optional[Operation] = None
    new: Optional[Operation] = None
    missing: str = ""
    unsupported: Optional[Operation] = None


@dataclass(frozen=True)
class Binding:
    name: str = ""
    value: str = ""


@dataclass(frozen=True)
class InnerStep:
    line: int = 0
    text: str = ""
    decision: str = ""
    values: list[Binding] = field(default_factory=list)
    result: str = ""
    raises: str = ""
    skipped: int = 0
    path: str = ""
    depth: int = 0
    call: str = ""


@dataclass(frozen=True)
class Step:
    line: int = 0
    text: str = ""
    decision: str = ""
    values: list[Binding] = field(default_factory=list)
    result: str = ""
    raises: str = ""
    skipped: int = 0
    inner: list[InnerStep] = field(default_factory=list)


@dataclass(frozen=True)
class Test:
    path: str = ""
    text: str = ""


@dataclass(frozen=True)
class Witness:
    kind: str = ""
    code: str = ""
    old: str = ""
    new: str = ""
    outcome: str = ""
    violates: list[Obligation] = field(default_factory=list)
    arguments: list[Binding] = field(default_factory=list)
    path: list[Step] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    setup: str = ""
    test: Optional[Test] = None
    intent: str = ""
    stated_by: str = ""
    upgrades: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Steps:
    counts: list[int] = field(default_factory=list)
    order: str = ""


@dataclass(frozen=True)
class Growth:
    code: str = ""
    setup: str = ""
    sizes: list[int] = field(default_factory=list)
    old: Steps = field(default_factory=Steps)
    new: Steps = field(default_factory=Steps)


@dataclass(frozen=True)
class FunctionLines:
    line: int = 0
    body: int = 0
    end: int = 0


@dataclass(frozen=True)
class Source:
    line: int = 0
    text: str = ""
    functions: list[FunctionLines] = field(default_factory=list)


@dataclass(frozen=True)
class Result:
    path: str = ""
    name: str = ""
    line: int = 0
    verdict: Literal["counterexample", "inconclusive", "unsupported", "proved"] = "inconclusive"
    reason: str = ""
    code: str = ""
    edited: bool = False
    domain: str = ""
    public: bool = False
    cause: str = ""
    versions: Optional[Versions] = None
    fingerprints: Optional[Fingerprints] = None
    allowed: str = ""
    contract: Optional[Contract] = None
    obligations: list[Obligation] = field(default_factory=list)
    missing: Optional[Missing] = None
    proof: Optional[Proof] = None
    proved_when: str = ""
    condition: str = ""
    proved_unless: list[str] = field(default_factory=list)
    depends_on: list[str] = field(default_factory=list)
    proof_stopped: Optional[Stop] = None
    witness: Optional[Witness] = None
    witnesses: list[Witness] = field(default_factory=list)
    intent: str = ""
    caveats: list[Witness] = field(default_factory=list)
    growth: Optional[Growth] = None
    notes: list[str] = field(default_factory=list)
    agreed: int = 0
    unreached: list[int] = field(default_factory=list)
    reused: bool = False
    seconds: float = 0.0
    old_source: Optional[Source] = None
    new_source: Optional[Source] = None


@dataclass(frozen=True)
class Inert:
    path: str = ""
    name: str = ""
    why: str = ""


@dataclass(frozen=True)
class Callable:
    path: str = ""
    name: str = ""
    line: int = 0


@dataclass(frozen=True)
class Setting:
    key: str = ""
    old: str = ""
    new: str = ""


@dataclass(frozen=True)
class Breakage:
    object: str = ""
    kind: str = ""
    detail: str = ""
    path: str = ""
    line: int = 0
    also: list[str] = field(default_factory=list)
    result: str = ""
    allowed: str = ""


@dataclass(frozen=True)
class Intended:
    result: str = ""
    intent: str = ""
    stated_by: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Release:
    bump: str = ""
    why: str = ""
    breakages: list[Breakage] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    intended: list[Intended] = field(default_factory=list)
    additions: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Tests:
    runner: str = ""
    ran: int = 0
    reached: int = 0
    variants: int = 0
    problem: str = ""


@dataclass(frozen=True)
class Tried:
    from_: str = ""
    code: str = ""
    fate: str = ""
    edit: str = ""
    detail: str = ""
    old: str = ""
    new: str = ""


@dataclass(frozen=True)
class Report:
    schema: int = 0
    command: str = ""
    old: Revision = field(default_factory=Revision)
    new: Revision = field(default_factory=Revision)
    python: str = ""
    sandbox: str = ""
    results: list[Result] = field(default_factory=list)
    inert: list[Inert] = field(default_factory=list)
    added: list[Callable] = field(default_factory=list)
    removed: list[Callable] = field(default_factory=list)
    fail_on: str = ""
    settings_changed: list[Setting] = field(default_factory=list)
    release: Optional[Release] = None
    tests: Optional[Tests] = None
    tried: list[Tried] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0
    status: int = 0  # the command's exit status
