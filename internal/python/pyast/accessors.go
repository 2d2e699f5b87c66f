package pyast

// Each method reads one field. It gives nil or "" where the node has no such field, or the field is None.

// Annotation returns the annotation of an Arg or an AnnAssign.
func (n *Node) Annotation() *Node { return n.Child(FieldAnnotation) }

// Args returns the positional arguments of a Call, or the ordinary parameters of an Arguments.
func (n *Node) Args() []*Node { return n.List(FieldArgs) }

// ArgName returns the name of an Arg, or of a Keyword unless it is **.
func (n *Node) ArgName() string { return n.Word(FieldArg) }

// Signature returns the Arguments of a def or lambda.
func (n *Node) Signature() *Node { return n.Child(FieldArgs) }

// Aliases returns what an Import or an ImportFrom imports.
func (n *Node) Aliases() []*Node { return n.List(FieldNames) }

// AliasName returns the Name that a TypeAlias binds.
func (n *Node) AliasName() *Node { return n.Child(FieldName) }

// AsName returns the y of "import x as y".
func (n *Node) AsName() string { return n.Word(FieldAsname) }

// Attr returns the y of x.y.
func (n *Node) Attr() string { return n.Word(FieldAttr) }

// Bases returns the bases of a class.
func (n *Node) Bases() []*Node { return n.List(FieldBases) }

// Body returns the statements of a block.
func (n *Node) Body() []*Node { return n.List(FieldBody) }

// BodyExpr returns the expression of a lambda, or the x of "x if c else y".
func (n *Node) BodyExpr() *Node { return n.Child(FieldBody) }

// Cases returns the cases of a Match.
func (n *Node) Cases() []*Node { return n.List(FieldCases) }

// Cause returns the y of "raise x from y".
func (n *Node) Cause() *Node { return n.Child(FieldCause) }

// Cls returns the class of a MatchClass.
func (n *Node) Cls() *Node { return n.Child(FieldCls) }

// Comparators returns the operands of a Compare after the first.
func (n *Node) Comparators() []*Node { return n.List(FieldComparators) }

// ContextExpr returns the x of "with x as y".
func (n *Node) ContextExpr() *Node { return n.Child(FieldContextExpr) }

// Conversion returns the code point of the r in f"{x!r}", in decimal, or "-1".
func (n *Node) Conversion() string { return n.Word(FieldConversion) }

// Decorators returns the decorators of a def or class, the outermost first.
func (n *Node) Decorators() []*Node { return n.List(FieldDecoratorList) }

// Defaults returns the defaults of the last positional parameters of an Arguments.
func (n *Node) Defaults() []*Node { return n.List(FieldDefaults) }

// ElseExpr returns the y of "x if c else y".
func (n *Node) ElseExpr() *Node { return n.Child(FieldOrelse) }

// Elt returns the item of a list or set comprehension, or of a generator expression.
func (n *Node) Elt() *Node { return n.Child(FieldElt) }

// Elts returns the items of a list, tuple or set display.
func (n *Node) Elts() []*Node { return n.List(FieldElts) }

// Exc returns the x of "raise x".
func (n *Node) Exc() *Node { return n.Child(FieldExc) }

// FinalBody returns the statements under "finally".
func (n *Node) FinalBody() []*Node { return n.List(FieldFinalbody) }

// FirstAlias returns the first of Aliases.
func (n *Node) FirstAlias() *Node { return n.Child(FieldNames) }

// FirstArg returns the first positional argument of a Call.
func (n *Node) FirstArg() *Node { return n.Child(FieldArgs) }

// FirstBase returns the first of Bases.
func (n *Node) FirstBase() *Node { return n.Child(FieldBases) }

// FirstComparator returns the first of Comparators.
func (n *Node) FirstComparator() *Node { return n.Child(FieldComparators) }

// FirstDecorator returns the first of Decorators.
func (n *Node) FirstDecorator() *Node { return n.Child(FieldDecoratorList) }

// FirstElt returns the first of Elts.
func (n *Node) FirstElt() *Node { return n.Child(FieldElts) }

// FirstKeyword returns the first of Keywords.
func (n *Node) FirstKeyword() *Node { return n.Child(FieldKeywords) }

// FirstOfBody returns the first statement of a block.
func (n *Node) FirstOfBody() *Node { return n.Child(FieldBody) }

// FirstTarget returns the first of Targets.
func (n *Node) FirstTarget() *Node { return n.Child(FieldTargets) }

// FirstTypeParam returns the first of TypeParams.
func (n *Node) FirstTypeParam() *Node { return n.Child(FieldTypeParams) }

// FormatSpec returns what follows the colon in f"{x:>4}".
func (n *Node) FormatSpec() *Node { return n.Child(FieldFormatSpec) }

// Func returns what a Call calls.
func (n *Node) Func() *Node { return n.Child(FieldFunc) }

// Generators returns the "for" clauses of a comprehension.
func (n *Node) Generators() []*Node { return n.List(FieldGenerators) }

// Guard returns the "if" of a case.
func (n *Node) Guard() *Node { return n.Child(FieldGuard) }

// Handlers returns the "except" clauses of a Try.
func (n *Node) Handlers() []*Node { return n.List(FieldHandlers) }

// ID returns the identifier of a Name.
func (n *Node) ID() string { return n.Word(FieldID) }

// Ifs returns the "if" clauses of a Comprehension.
func (n *Node) Ifs() []*Node { return n.List(FieldIfs) }

// Items returns the items of a With.
func (n *Node) Items() []*Node { return n.List(FieldItems) }

// Iter returns what a For or a Comprehension runs over.
func (n *Node) Iter() *Node { return n.Child(FieldIter) }

// Key returns the key of a DictComp.
func (n *Node) Key() *Node { return n.Child(FieldKey) }

// Keys returns the keys of a Dict or a MatchMapping, with nil for **.
func (n *Node) Keys() []*Node { return n.List(FieldKeys) }

// Keywords returns the keyword arguments of a Call or a class.
func (n *Node) Keywords() []*Node { return n.List(FieldKeywords) }

// KwDefaults returns the defaults of the keyword-only parameters of an Arguments, with nil for none.
func (n *Node) KwDefaults() []*Node { return n.List(FieldKwDefaults) }

// KwdAttrs returns the attributes that a MatchClass names.
func (n *Node) KwdAttrs() []string { return n.Words(FieldKwdAttrs) }

// KwdPatterns returns the patterns for KwdAttrs.
func (n *Node) KwdPatterns() []*Node { return n.List(FieldKwdPatterns) }

// Left returns the first operand of a BinOp or a Compare.
func (n *Node) Left() *Node { return n.Child(FieldLeft) }

// Level returns the number of leading dots of an ImportFrom, in decimal.
func (n *Node) Level() string { return n.Word(FieldLevel) }

// Lower returns the start of a Slice.
func (n *Node) Lower() *Node { return n.Child(FieldLower) }

// MangledName returns the variable that a def, a class or an Alias binds.
func (n *Node) MangledName() string { return n.Word(FieldBinds) }

// ModuleName returns the x of "from .x import y".
func (n *Node) ModuleName() string { return n.Word(FieldModule) }

// Name returns the name, as written, of a def, class, Alias, handler, capture or type parameter.
func (n *Node) Name() string { return n.Word(FieldName) }

// Names returns what a Global or a Nonlocal declares.
func (n *Node) Names() []string { return n.Words(FieldNames) }

// Operand returns the operand of a UnaryOp.
func (n *Node) Operand() *Node { return n.Child(FieldOperand) }

// OptionalVars returns the y of "with x as y".
func (n *Node) OptionalVars() *Node { return n.Child(FieldOptionalVars) }

// OrElse returns the statements under "else".
func (n *Node) OrElse() []*Node { return n.List(FieldOrelse) }

// Pattern returns the pattern of a case, or the p of "p as x".
func (n *Node) Pattern() *Node { return n.Child(FieldPattern) }

// Patterns returns the positional patterns within a pattern.
func (n *Node) Patterns() []*Node { return n.List(FieldPatterns) }

// Rest returns the x of a MatchMapping's **x.
func (n *Node) Rest() string { return n.Word(FieldRest) }

// Returns returns the annotation of a def's result.
func (n *Node) Returns() *Node { return n.Child(FieldReturns) }

// Right returns the second operand of a BinOp.
func (n *Node) Right() *Node { return n.Child(FieldRight) }

// Slice returns the i of x[i].
func (n *Node) Slice() *Node { return n.Child(FieldSlice) }

// Step returns the step of a Slice.
func (n *Node) Step() *Node { return n.Child(FieldStep) }

// Subject returns what a Match matches.
func (n *Node) Subject() *Node { return n.Child(FieldSubject) }

// Target returns what a For, Comprehension, AugAssign, AnnAssign or NamedExpr assigns.
func (n *Node) Target() *Node { return n.Child(FieldTarget) }

// Targets returns what an Assign assigns, or a Delete deletes.
func (n *Node) Targets() []*Node { return n.List(FieldTargets) }

// Test returns the condition of an If, While, IfExp or Assert.
func (n *Node) Test() *Node { return n.Child(FieldTest) }

// Type returns the class of an ExceptHandler.
func (n *Node) Type() *Node { return n.Child(FieldType) }

// TypeParams returns the T of "def f[T]".
func (n *Node) TypeParams() []*Node { return n.List(FieldTypeParams) }

// Upper returns the end of a Slice.
func (n *Node) Upper() *Node { return n.Child(FieldUpper) }

// Value returns the main operand: the x of x.y, x[i], "y = x", "return x", *x and the like.
func (n *Node) Value() *Node { return n.Child(FieldValue) }

// Values returns the operands of a BoolOp, the values of a Dict, or the parts of an f-string.
func (n *Node) Values() []*Node { return n.List(FieldValues) }

// IsAsync reports whether a Comprehension is an "async for".
func (n *Node) IsAsync() bool { return n.Word(FieldIsAsync) == "1" }

// IsLazy reports whether an import is written "lazy import" or "lazy from".
func (n *Node) IsLazy() bool { return n.Word(FieldIsLazy) != "" }
