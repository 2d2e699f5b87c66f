"""The syntax that asbefore knows. A file with any other is refused, since a part that we skip may change what it does.

Before a kind or a field is added here, packages project, edits and encode must know what it means.
"""

import ast

FIELDS = {
    "Module": "body type_ignores",
    "FunctionDef AsyncFunctionDef": "name args body decorator_list returns type_comment type_params",
    "ClassDef": "name bases keywords body decorator_list type_params",
    "Return Expr Await Yield YieldFrom MatchValue MatchSingleton": "value",
    "Delete": "targets",
    "Assign": "targets value type_comment",
    "TypeAlias": "name type_params value",
    "AugAssign": "target op value",
    "AnnAssign": "target annotation value simple",
    "For AsyncFor": "target iter body orelse type_comment",
    "While If IfExp": "test body orelse",
    "With AsyncWith": "items body type_comment",
    "Match": "subject cases",
    "Raise": "exc cause",
    "Try TryStar": "body handlers orelse finalbody",
    "Assert": "test msg",
    "Import": "names is_lazy",
    "ImportFrom": "module names level is_lazy",
    "Global Nonlocal": "names",
    "Pass Break Continue": "",
    "BoolOp": "op values",
    "NamedExpr": "target value",
    "BinOp": "left op right",
    "UnaryOp": "op operand",
    "Lambda": "args body",
    "Dict": "keys values",
    "Set": "elts",
    "ListComp SetComp GeneratorExp": "elt generators",
    "DictComp": "key value generators",
    "Compare": "left ops comparators",
    "Call": "func args keywords",
    "FormattedValue": "value conversion format_spec",
    "Interpolation": "value str conversion format_spec",
    "JoinedStr TemplateStr": "values",
    "Constant": "value kind",
    "Attribute": "value attr ctx",
    "Subscript": "value slice ctx",
    "Starred": "value ctx",
    "Name": "id ctx",
    "List Tuple": "elts ctx",
    "Slice": "lower upper step",
    "comprehension": "target iter ifs is_async",
    "ExceptHandler": "type name body",
    "arguments": "posonlyargs args vararg kwonlyargs kw_defaults kwarg defaults",
    "arg": "arg annotation type_comment",
    "keyword": "arg value",
    "alias": "name asname",
    "withitem": "context_expr optional_vars",
    "match_case": "pattern guard body",
    "MatchSequence MatchOr": "patterns",
    "MatchMapping": "keys patterns rest",
    "MatchClass": "cls patterns kwd_attrs kwd_patterns",
    "MatchStar": "name",
    "MatchAs": "pattern name",
    "TypeVar": "name bound default_value",
    "ParamSpec TypeVarTuple": "name default_value",
}
OPERATOR_NAMES = """Load Store Del And Or Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv
    Invert Not UAdd USub Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn"""
NUMBERS = {"level", "simple", "conversion", "is_async"}  # any other field that is 0 is a flag that is off

OPERATORS = {getattr(ast, name) for name in OPERATOR_NAMES.split()}
KNOWN = {
    getattr(ast, name): set(fields.split())
    for names, fields in FIELDS.items()
    for name in names.split()
    if hasattr(ast, name)
}
WHOLLY_KNOWN = {kind for kind, fields in KNOWN.items() if fields.issuperset(kind._fields)}


class UnknownSyntaxError(Exception):
    """The file is valid, and uses what a later Python brought."""

    def __init__(self, what: str, node: ast.AST) -> None:
        super().__init__(f"it uses syntax that asbefore does not know ({what})")
        self.line: int = getattr(node, "lineno", 1)


def check(node: ast.AST) -> None:
    """Refuse a node that is of an unknown kind, or that uses an unknown field."""
    kind = type(node)
    if kind not in KNOWN:
        raise UnknownSyntaxError(kind.__name__, node)
    for name, value in ast.iter_fields(node):
        if name not in KNOWN[kind] and value not in (None, [], 0):
            raise UnknownSyntaxError(f"{kind.__name__}.{name}", node)
