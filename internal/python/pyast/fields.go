package pyast

// FieldKind is the name that a field has in CPython's ast module.
type FieldKind uint8

// The fields of all kinds of node. Most code reads one through its method, in accessors.go.
const (
	NoFieldKind FieldKind = iota
	FieldAnnotation
	FieldArg
	FieldArgs
	FieldAsname
	FieldAttr
	FieldBases
	FieldBinds
	FieldBody
	FieldBound
	FieldCases
	FieldCause
	FieldCls
	FieldComparators
	FieldContextExpr
	FieldConversion
	FieldCtx
	FieldDecoratorList
	FieldDefaultValue
	FieldDefaults
	FieldElt
	FieldElts
	FieldExc
	FieldFinalbody
	FieldFormatSpec
	FieldFunc
	FieldGenerators
	FieldGuard
	FieldHandlers
	FieldID
	FieldIfs
	FieldIsAsync
	FieldIsLazy
	FieldItems
	FieldIter
	FieldKey
	FieldKeys
	FieldKeywords
	FieldKwDefaults
	FieldKwarg
	FieldKwdAttrs
	FieldKwdPatterns
	FieldKwonlyargs
	FieldLeft
	FieldLevel
	FieldLower
	FieldModule
	FieldMsg
	FieldName
	FieldNames
	FieldOp
	FieldOperand
	FieldOps
	FieldOptionalVars
	FieldOrelse
	FieldPattern
	FieldPatterns
	FieldPosonlyargs
	FieldRest
	FieldReturns
	FieldRight
	FieldSimple
	FieldSlice
	FieldStep
	FieldStr
	FieldSubject
	FieldTarget
	FieldTargets
	FieldTest
	FieldType
	FieldTypeParams
	FieldUpper
	FieldValue
	FieldValues
	FieldVararg
)

var fieldNames = newSpellings(map[FieldKind]string{
	FieldAnnotation: "annotation", FieldArg: "arg", FieldArgs: "args", FieldAsname: "asname", FieldAttr: "attr",
	FieldBases: "bases", FieldBinds: "binds", FieldBody: "body", FieldBound: "bound", FieldCases: "cases",
	FieldCause: "cause", FieldCls: "cls", FieldComparators: "comparators", FieldContextExpr: "context_expr",
	FieldConversion: "conversion", FieldCtx: "ctx", FieldDecoratorList: "decorator_list",
	FieldDefaultValue: "default_value", FieldDefaults: "defaults", FieldElt: "elt", FieldElts: "elts",
	FieldExc: "exc", FieldFinalbody: "finalbody", FieldFormatSpec: "format_spec", FieldFunc: "func",
	FieldGenerators: "generators", FieldGuard: "guard", FieldHandlers: "handlers", FieldID: "id", FieldIfs: "ifs",
	FieldIsAsync: "is_async", FieldIsLazy: "is_lazy", FieldItems: "items", FieldIter: "iter", FieldKey: "key",
	FieldKeys: "keys", FieldKeywords: "keywords", FieldKwDefaults: "kw_defaults", FieldKwarg: "kwarg",
	FieldKwdAttrs: "kwd_attrs", FieldKwdPatterns: "kwd_patterns", FieldKwonlyargs: "kwonlyargs", FieldLeft: "left",
	FieldLevel: "level", FieldLower: "lower", FieldModule: "module", FieldMsg: "msg", FieldName: "name",
	FieldNames: "names", FieldOp: "op", FieldOperand: "operand", FieldOps: "ops",
	FieldOptionalVars: "optional_vars", FieldOrelse: "orelse", FieldPattern: "pattern", FieldPatterns: "patterns",
	FieldPosonlyargs: "posonlyargs", FieldRest: "rest", FieldReturns: "returns", FieldRight: "right",
	FieldSimple: "simple", FieldSlice: "slice", FieldStep: "step", FieldStr: "str", FieldSubject: "subject",
	FieldTarget: "target", FieldTargets: "targets", FieldTest: "test", FieldType: "type",
	FieldTypeParams: "type_params", FieldUpper: "upper", FieldValue: "value", FieldValues: "values",
	FieldVararg: "vararg",
})

// String returns CPython's name for it.
func (f FieldKind) String() string { return fieldNames.names[f] }

// Blocks are the fields that hold statements directly.
var Blocks = []FieldKind{FieldBody, FieldOrelse, FieldFinalbody}

// ParseFieldKind returns the field that has one of CPython's names, or NoFieldKind.
func ParseFieldKind(name string) FieldKind { return fieldNames.values[name] }
