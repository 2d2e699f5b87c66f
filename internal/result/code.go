package result

// Code names the kind of a result's reason. A code keeps its meaning from release to release.
type Code string

// The codes of a proof.
const (
	CodeIdentical Code = "identical" // the code is the same in all that can be observed
	CodeVerified  Code = "verified"  // a prover accepted the product
	CodeCallers   Code = "callers"   // it is private, and all the code that uses it is proved
	CodeImports   Code = "imports"   // both versions import, and leave corresponding namespaces
)

// The codes of a counterexample.
const (
	CodeDiffers     Code = "differs"
	CodeImportFails Code = "import-fails" // the new version does not parse, or does not import
)

// The codes of a result that is undecided.
const (
	CodeOtherEdits   Code = "other-edits"  // it is proved, unless another edit makes a difference
	CodeConditional  Code = "conditional"  // it is proved under a condition
	CodeNoProduct    Code = "no-product"   // no proof was found
	CodeRefused      Code = "refused"      // a back end did not accept the product
	CodeUnsupported  Code = "unsupported"  // a construct cannot be encoded
	CodeSignature    Code = "signature"    // the versions may not take the same calls
	CodeGone         Code = "gone"         // the new version lacks it
	CodeAdded        Code = "added"        // the old version lacks it, and other code may find it
	CodeImportTime   Code = "import-time"  // importing runs other code, or leaves other names or values
	CodeNotPython    Code = "not-python"   // it is a file that code may read
	CodeUpgrade      Code = "upgrade"      // it is Python, or a package that the project's imports lead to
	CodeNotImported  Code = "not-imported" // it is a package that no import leads to, and that code may still load
	CodeOtherPython  Code = "other-python" // the two sides run on different Pythons, so no proof holds
	CodeUnreadable   Code = "unreadable"   // a version of the file cannot be read or parsed
	CodeMalformed    Code = "malformed"    // its contract is malformed, or not all read
	CodeUnimportable Code = "unimportable" // the old version does not import here
	CodeTimeout      Code = "timeout"      // --timeout ran out
	CodeBudget       Code = "budget"       // --budget ran out
	CodeInternal     Code = "internal-error"
)
