// Package result holds what each command found, with a file for each command.
// The stages fill it in, and package reports presents it.
//
// Its JSON form is the report that users' scripts read, so a field is never removed or given another meaning
// without a new Schema. It imports nothing of asbefore, and decides no verdict.
package result

import (
	"cmp"
	"strings"
)

// Schema is the version of the JSON form.
const Schema = 1

// Verdict is the answer for one callable.
type Verdict string

// The four verdicts.
const (
	Proved         Verdict = "proved"
	Counterexample Verdict = "counterexample"
	Inconclusive   Verdict = "inconclusive"
	Unsupported    Verdict = "unsupported"
)

// Verdicts lists them in the order of a report: what needs attention comes first.
var Verdicts = []Verdict{Counterexample, Inconclusive, Unsupported, Proved}

// Report is the outcome of comparing two revisions.
type Report struct {
	Schema int `json:"schema"`
	// Command is Verify for a report on contracts, whose Old and New are one revision. It is empty for a comparison.
	Command string   `json:"command,omitempty"`
	Old     Revision `json:"old"`
	New     Revision `json:"new"`
	// Python is the version of the interpreter whose semantics apply.
	Python string `json:"python"`
	// Sandbox names what confined the project's code. It is empty if none of that code ran.
	Sandbox string   `json:"sandbox,omitempty"`
	Results []Result `json:"results"`

	// Inert lists the edits that can make no difference, and so get no result.
	Inert []Inert `json:"inert,omitempty"`
	// Added lists the callables that only the new version has. Removed lists the private ones that only the old has.
	Added   []Callable `json:"added,omitempty"`
	Removed []Callable `json:"removed,omitempty"`
	// FailOn is the mildest finding that fails the run: FailOnUnproved, or one of the constants beside it.
	FailOn string `json:"fail_on,omitempty"`
	// Settings are those in [tool.asbefore] that the compared change itself altered.
	Settings []Setting `json:"settings_changed,omitempty"`
	// Release is what the change means for a version number, if that was asked for.
	Release *Release `json:"release,omitempty"`
	// Tests says how the project's own tests served as inputs. It is nil if no edit needed them.
	Tests *Tests `json:"tests,omitempty"`
	// Tried lists the snippets that a person or a model gave.
	Tried   []Tried  `json:"tried,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Seconds float64  `json:"seconds"`
}

// Tests sums up the use of a project's tests.
type Tests struct {
	// Runner is "pytest", "unittest" or "django". It is empty if no test ran.
	Runner string `json:"runner,omitempty"`
	// Ran counts the tests that ran, and Reached those of them that ran an edit.
	Ran     int `json:"ran"`
	Reached int `json:"reached"`
	// Variants counts the changed copies of those tests that ran on both versions.
	Variants int `json:"variants"`
	// Problem says why no test ran, or why some did not, and what to do about it.
	Problem string `json:"problem,omitempty"`
}

// Count returns how many results have the verdict.
func (r *Report) Count(verdict Verdict) int {
	count := 0
	for i := range r.Results {
		if r.Results[i].Verdict == verdict {
			count++
		}
	}
	return count
}

// Setting is one key of the configuration, with its value in each revision as TOML. A value that is not set is "".
type Setting struct {
	Key string `json:"key"`
	Old string `json:"old"`
	New string `json:"new"`
}

// Callable names a definition in one revision.
type Callable struct {
	Path string `json:"path"`
	Name string `json:"name"`
	Line int    `json:"line"`
}

// Inert is an edit that can make no difference.
type Inert struct {
	Path string `json:"path"`
	Name string `json:"name"`
	// Why is a short phrase from a closed list, such as "comments and layout".
	Why string `json:"why"`
}

// Revision names one side of a comparison.
type Revision struct {
	Revision string `json:"revision"`
	Commit   string `json:"commit,omitempty"`
	// Environment is set only if each side has its own.
	Environment Environment `json:"environment,omitzero"`
}

// Result is the verdict on one edit or one callable, with its evidence.
type Result struct {
	Path    string  `json:"path"`
	Name    string  `json:"name"`
	Line    int     `json:"line"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Code names the kind of Reason, for programs. Reports of the first release lack it, and Edited.
	Code Code `json:"code,omitempty"`
	// Edited is false for code that is as it was: it was selected, it carries a witness, or it does not import.
	Edited bool   `json:"edited"`
	Domain string `json:"domain"`
	// Public means that the old version's users could name it.
	Public bool `json:"public"`
	// Cause is the change, as PATH::NAME, that a callable which differs but was not itself edited reaches.
	Cause string `json:"cause,omitempty"`
	// Versions is set for an UpgradeEdit.
	Versions Versions `json:"versions,omitzero"`
	// Fingerprints identify this change, so that an allowance lapses with it. Only an unproved result has them.
	Fingerprints Fingerprints `json:"fingerprints,omitzero"`
	// Allowed is the reason for which the project accepts this change.
	// Such a result keeps its verdict, and fails no run.
	Allowed string `json:"allowed,omitempty"`

	// Contract is what the verdict is about or rests on, and Obligations are the parts of it that were not proved.
	Contract    *Contract    `json:"contract,omitempty"`
	Obligations []Obligation `json:"obligations,omitempty"`
	// Missing says what the proof of a contract lacked, where there is no counterexample either.
	Missing *Missing `json:"missing,omitempty"`

	Proof *Proof `json:"proof,omitempty"`
	// ProvedWhen holds the types, or else a condition in words, under which a prover accepted the product.
	ProvedWhen string `json:"proved_when,omitempty"`
	// Condition says which of the two ProvedWhen holds.
	Condition ConditionKind `json:"condition,omitempty"`
	// ProvedUnless names the other edits, as PATH::NAME, that must make no difference for its proof to hold.
	// It is EveryOpenEdit alone where they are too many to list.
	ProvedUnless []string `json:"proved_unless,omitempty"`
	// DependsOn names the changed things, as PATH::NAME, that keep this one from being proved.
	DependsOn []string `json:"depends_on,omitempty"`
	// ProofStopped says where the search for a proof got no further, if that was at some line.
	ProofStopped *Stop `json:"proof_stopped,omitempty"`

	Witness   *Witness  `json:"witness,omitempty"`
	Witnesses []Witness `json:"witnesses,omitempty"`
	// Intent is set only if each of the Witnesses has one. Those that have none come first.
	Intent Intent `json:"intent,omitempty"`
	// Caveats are differences outside the domain.
	Caveats []Witness `json:"caveats,omitempty"`
	// Growth is a caveat on cost. It has no say in the verdict.
	Growth *Growth  `json:"growth,omitempty"`
	Notes  []string `json:"notes,omitempty"`

	// Agreed counts the inputs that ran a changed line and ended alike.
	// Unreached lists the changed lines that no input ran.
	Agreed    int   `json:"agreed,omitempty"`
	Unreached []int `json:"unreached,omitempty"`
	// Reused means that its inputs ran for an earlier push, and that its witnesses were replayed for this one.
	Reused bool `json:"reused,omitempty"`

	Seconds float64 `json:"seconds"`

	// OldSource and NewSource are the two definitions, for reports that show the changed lines.
	OldSource Source `json:"old_source,omitzero"`
	NewSource Source `json:"new_source,omitzero"`
}

// ID returns PATH::NAME, which is also the selector of the result.
func (r *Result) ID() string { return r.Path + "::" + r.Name }

// Stop is where a proof stopped: at a pair of steps that may differ, or at a construct that cannot be encoded.
type Stop struct {
	Old *Operation `json:"old,omitempty"`
	New *Operation `json:"new,omitempty"`
	// Missing says what could not be shown of them.
	Missing     string     `json:"missing,omitempty"`
	Unsupported *Operation `json:"unsupported,omitempty"`
}

// Operation is something that a line does, in Python's terms.
type Operation struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	What string `json:"what"`
}

// ConditionKind is the kind of condition under which a result is proved.
type ConditionKind string

// The kinds of condition.
const (
	GuessedTypes ConditionKind = "types" // it starts with types, as --assume takes them
	InWords      ConditionKind = "words"
)

// Fingerprints stand for the two versions of an edit.
type Fingerprints struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Source is a run of whole lines from a file. It is empty where a revision lacks the callable.
type Source struct {
	Line int    `json:"line"` // of the first
	Text string `json:"text"`
	// Functions is set for a module, if both its versions parse. It lists, in order, the functions and methods
	// that are not inside another, so that a report can leave out the lines that belong to their edits.
	Functions []FunctionLines `json:"functions,omitempty"`
}

// FunctionLines says where a function lies in its file.
type FunctionLines struct {
	Line int `json:"line"` // of its first decorator, or else of its def
	Body int `json:"body"` // the first line after its header
	End  int `json:"end"`  // its last line
}

// The names of the edits that are no callables.
const (
	ModuleEdit = "<module>"
	FileEdit   = "<file>"
)

// EveryOpenEdit stands in ProvedUnless for all the other edits that are not proved.
const EveryOpenEdit = "*::*"

// Identical is the Proof.By of code that did not change in any way that can be observed.
const Identical = "identical"

// Proof says what established a proved verdict.
type Proof struct {
	// By is Identical or a back end: the first, if several had to agree. Backends lists them all.
	By       string   `json:"by"`
	Backends []string `json:"backends,omitempty"`
	// Provers are the programs that accepted the whole proof. With the SMT back end they say whether cvc5 confirmed it.
	Provers     []Prover `json:"provers,omitempty"`
	Assumptions []string `json:"assumptions"`
	// Strategy says how the loops were paired, if there were any.
	Strategy string `json:"strategy,omitempty"`
	// Bundle is the folder, within that of --out, from which the proof can be rechecked.
	Bundle string `json:"bundle,omitempty"`
}

var proverTitles = map[string]string{"dafny": "Dafny", "z3": "Z3", "cvc5": "cvc5", "lean": "Lean"}

// Checkers names the Provers, for a sentence.
func (p *Proof) Checkers() string {
	var names []string
	for _, prover := range p.Provers {
		names = append(names, proverTitles[prover.Name])
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// Brief is By or, where that says less, the names of the Provers.
func (p *Proof) Brief() string {
	var names []string
	for _, prover := range p.Provers {
		names = append(names, prover.Name)
	}
	return cmp.Or(strings.Join(names, ", "), p.By)
}

// Prover is a program that checked a proof.
type Prover struct {
	Name    string `json:"name"` // dafny, z3, cvc5 or lean
	Version string `json:"version"`
	// Options are its arguments, without any path.
	Options string `json:"options,omitempty"`
}

// Witness is a snippet that ran on both versions and showed a difference.
type Witness struct {
	Kind string `json:"kind"`
	Code string `json:"code"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
	// Breach is set in place of Old and New if the snippet ran on one version and broke its contract.
	Breach
	// Lines are the changed lines of the new version that the snippet ran.
	Lines []int `json:"lines,omitempty"`
	// Setup is a line to paste before Code: it imports the module's names, or says where Code must run.
	Setup string `json:"setup,omitempty"`
	// Test is set if the witness needs the project's test set-up. Code then holds only the lines worth reading.
	Test *Test `json:"test,omitempty"`
	// Intent says why the difference looks meant, and is empty if nothing in the change accounts for it.
	Intent Intent `json:"intent,omitempty"`
	// StatedBy names the test that gives it the intent Tested, as pytest names it.
	StatedBy string `json:"stated_by,omitempty"`
	// Upgrades names, with their versions, the upgrades that the difference may come from, the likeliest first.
	Upgrades []string `json:"upgrades,omitempty"`
	// Reason becomes its result's, if it is the first.
	Reason string `json:"-"`
}

// Test is a file that passes on the old version and fails on the new, when it is written to Path in a checkout.
type Test struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Intent is a sign that a difference was meant.
type Intent string

// The intents.
const (
	// IntentTested means that a test which the change adds or edits fails on the old version, passes on the new, and
	// parts from the old one at the same place and in the same way.
	IntentTested Intent = "tested"
	// IntentWidened means that the old version raised and the new returns, or that only a new name shows.
	IntentWidened Intent = "widened"
)
