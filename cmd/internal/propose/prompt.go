package propose

import (
	"fmt"
	"strings"

	"asbefore/internal/contract"
)

const instructions = `You write the contract of one Python function from its author's description.

Answer with one JSON object and nothing else, without Markdown:
{"requires": ["CLAUSE", ...], "ensures": ["CLAUSE", ...]}

A clause is a Python expression over the parameters that has no side effects. ` +
	`It may call builtins such as len, range, sum, min, max, abs and sorted, and may use:
- A ==> B and A <==> B
- forall x in DOMAIN :: CLAIM and exists x in DOMAIN :: CLAIM, over a finite DOMAIN
- in ensures only: result, old(EXPR) for a value on entry, and raised(ValueError) for a call that ends in that exception

Require only what the description needs. Ensure all that it says, and nothing that it does not say.`

// prompt is all that a model learns of the project.
func prompt(s contract.Subject, withBody bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "signature: %s\n", s.Signature)
	for _, intent := range s.Intents {
		fmt.Fprintf(&out, "%s: %s\n", intent.Kind, intent.Text)
	}
	if withBody {
		fmt.Fprintf(&out, "implementation, which may be wrong:\n%s\n", s.Source)
	}
	return out.String()
}
