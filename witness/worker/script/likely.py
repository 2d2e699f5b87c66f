"""Complete the likely types that Go works out from the source, with what only the imported modules can tell."""

import collections.abc
import typing
from typing import Any

from . import annotations, domain, nodes
from .annotations import Type
from .catalog import Catalog
from .effects import Refused

Json = dict[str, Any]

ITERABLES = {"iterable": collections.abc.Iterable, "async-iterable": collections.abc.AsyncIterable}


def classes_named(reference: str) -> list[type]:
    """Return the classes that MODULE:NAME means to isinstance, which also takes tuples and unions of them."""
    try:
        pending = [nodes.resolve(reference)]
    except (Exception, Refused):
        return []
    for item in pending:
        pending += item if isinstance(item, tuple) else typing.get_args(item)
    return [item for item in pending if isinstance(item, type)]


def alternatives(wanted: Json, catalog: Catalog) -> list[Type]:
    """Return the types that one likely type comes to. Only an alternative of a guess can come to none, or several."""
    return [found.weighing(wanted["weight"]) for found in _unweighted(wanted, catalog)]


def _unweighted(wanted: Json, catalog: Catalog) -> list[Type]:
    args = [found for arg in wanted.get("args", ()) for found in alternatives(arg, catalog)]
    names = wanted.get("names", ())
    match wanted["kind"]:
        case "instance":
            return [annotations.read(cls, "builtins") for cls in classes_named(wanted["class"])]
        case "subclass":
            kin = [[cls, *type.__subclasses__(cls)[:4]] for cls in classes_named(wanted["class"])]
            return [Type("choice", values=list(filter(nodes.reference, classes))) for classes in kin]
        case "own":
            return [Type("class", cls=cls) for cls in catalog.having(frozenset(names))]
        case "annotated":
            callees = catalog.defined_at([wanted["callee"]])
            signature = domain.signature_of(callees[0].function) if callees else None
            declared = signature[1].get(names[0]) if signature else None
            return [Type("union", declared)] if declared else []  # a union of one, since the declared type is shared
        case "choice":
            return [Type("choice", values=[eval(source, {}) for source in wanted["values"]])]
        case "async-callable":
            function = Type("callable", *args)
            function.name = "async"
            return [function]
        case kind if kind in ITERABLES:
            return [Type("class", *args, cls=ITERABLES[kind])]
        case kind:
            return [Type(kind, *args, values=names)]
