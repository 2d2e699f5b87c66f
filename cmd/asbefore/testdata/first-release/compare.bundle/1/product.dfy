// ---- Py

// World is the history of effects. Without (!new), Dafny 4 would quantify only over allocated values.
type World(!new)

// Val is any Python object. Text is a sequence of Int, and a Float holds the number that orders it.
datatype Val = None | Bool(b: bool) | Int(i: int) | Float(f: int) | Str(str: seq<Val>) | Bytes(bytes: seq<Val>) | Tuple(items: seq<Val>) | Object(number: int)

// Outcome is how a call ends. Excluded is a call outside the domain, and Running one whose fuel ran out.
datatype Outcome = Finished(raises: bool, world: World, value: Val) | Excluded | Running

// Agree is the claim: if the old version finishes an admitted call, the new one ends it in the same way.
predicate Agree(before: Outcome, after: Outcome)
{ before.Finished? ==> after.Excluded? || after == before }

// ---- Old

// double
function CallOld1(v_world: World, v_p0: int): Outcome
{
  if !true then Excluded else
  Finished(false, v_world, Val.Int((2 * v_p0)))
}

// ---- New

// double
function CallNew1(v_world: World, v_p0: int): Outcome
{
  if !true then Excluded else
  Finished(false, v_world, Val.Int((2 * v_p0)))
}

// ---- Product

// shop/__init__.py::double
lemma Equal1(v_world: World, v_p0: int)
  ensures Agree(CallOld1(v_world, v_p0), CallNew1(v_world, v_p0))
{
  
}
