// World is the history of effects. Without (!new), Dafny 4 would quantify only over allocated values.
type World(!new)

// Val is any Python object. Text is a sequence of Int, and a Float holds the number that orders it.
datatype Val = None | Bool(b: bool) | Int(i: int) | Float(f: int) | Str(str: seq<Val>) | Bytes(bytes: seq<Val>) | Tuple(items: seq<Val>) | Object(number: int)

// Outcome is how a call ends. Excluded is a call outside the domain, and Running one whose fuel ran out.
datatype Outcome = Finished(raises: bool, world: World, value: Val) | Excluded | Running

// Agree is the claim: if the old version finishes an admitted call, the new one ends it in the same way.
predicate Agree(before: Outcome, after: Outcome)
{ before.Finished? ==> after.Excluded? || after == before }

function Nowhere(): World

function AsBool(v: Val): bool
{ v.Bool? && v.b }

function AsInt(v: Val): int
{ if v.Int? then v.i else 0 }

function AsFloat(v: Val): int
{ if v.Float? then v.f else 0 }

function AsStr(v: Val): seq<Val>
{ if v.Str? then v.str else [] }

function AsBytes(v: Val): seq<Val>
{ if v.Bytes? then v.bytes else [] }

function AsTuple(v: Val): seq<Val>
{ if v.Tuple? then v.items else [] }

function At(s: seq<Val>, k: int): Val
{ if 0 <= k < |s| then s[k] else None }

function Slice(s: seq<Val>, lo: int, hi: int): seq<Val>
{ if 0 <= lo <= hi <= |s| then s[lo..hi] else [] }

function Update(s: seq<Val>, k: int, v: Val): seq<Val>
{ if 0 <= k < |s| then s[k := v] else s }

function Get(m: map<Val, Val>, k: Val): Val
{ if k in m then m[k] else None }

predicate Both(a: bool, b: bool)
{ a && b }

// Consider says nothing. It makes the solver weigh its argument, and so compare two sequences item by item.
predicate Consider(claim: bool)
{ true }
