package lean

import (
	"fmt"
	"regexp"

	"asbefore/encode/ir/term"
)

var comments = regexp.MustCompile(`(?s)/-.*?-/|--[^\n]*`)

// sidecar is the text of the user's file. It is read loosely, since a mistake can only cost the proof.
type sidecar string

func (s sidecar) declares(name string) bool {
	const keyword = `\b(theorem|def|abbrev|inductive|structure)\s+`
	declaration := regexp.MustCompile(keyword + `«?` + regexp.QuoteMeta(name) + `[\s(:{\[»]`)
	return declaration.MatchString(comments.ReplaceAllString(string(s), " "))
}

func declared(name string) string { return "_root_.«" + unusual.ReplaceAllString(name, "_") + "»" }

// use applies one of the sidecar's lemmas to values, each read as the type that it takes.
func use(lemma string, args []string) string {
	values := make([]string, len(args))
	for i, arg := range args {
		values[i] = apply("fromVal", arg)
	}
	return apply(declared(lemma), values...)
}

// addMeaning gives a predicate of the claim the meaning that the sidecar does. It is false of values of other types
// than it takes.
func (f *file) addMeaning(predicate *term.Function, from sidecar) {
	if !from.declares(predicate.Name) {
		const fail = `run_cmd Lean.throwError "could not find the predicate %s in a .proofs.lean sidecar"`
		f.add(fail, identifier("", predicate.Name))
	}
	args, meaning := arguments(predicate.Params), ""
	for _, param := range predicate.Params {
		meaning += fmt.Sprintf("given %s fun %[1]s => ", variable(param))
	}
	meaning = "(" + meaning + declared(predicate.Name) + args + ")"
	instance := apply("truth", meaning)
	if args != "" {
		instance = "fun" + args + " => " + instance
	}
	f.add(`instance : %s := ⟨%s⟩
theorem %[1]s.means%[3]s : (%[4]s%[5]s = true) = %[6]s := Plain.of_truth
#guard_msgs (drop all) in grind_pattern %[1]s.means => %[4]s%[5]s`,
		ghost(predicate), instance, parameters(predicate.Params), function(predicate), args, meaning)
}
