package pipeline

import (
	"strings"
	"testing"

	"asbefore/cmd/internal/workspace"
)

// The two versions of f are proved by their contracts, the module is open, and the project reads the messages
// of exceptions.
const byContracts = `import sys
«→sys.path.append("plugins")»
LIMIT = 5
#@ spec ones(n: int) -> int = 0 if n <= 0 else ones(n // 2) + n % 2

#@ requires n >= 0
#@ ensures raised(ValueError) <==> n == LIMIT
#@ ensures result == ones(n)
def f(n: int) -> int:
    if n == LIMIT:
        raise ValueError("it is reserved")
    r = 0
    while n > 0:
        #@ invariant n >= 0 and r + ones(n) == ones(old(n))
        «r, n = r + n % 2, n // 2→if n % 2: r, n = r + 1, n - 1
        else: n //= 2»
    return r
def show(n: int):
    try: return f(n)
    except ValueError as e: return str(e)
`

func TestAProofByContractsHoldsBesideAnOpenModule(t *testing.T) {
	selected := workspace.Options{Args: []string{"m.py::f"}}
	if got := standings(runText(t, byContracts, selected)); got != "f:verified" {
		t.Errorf("got %s", got)
	}
	for name, miss := range map[string][2]string{
		"another message":    {"it is reserved", "it is «reserved→taken»"},
		"a cause":            {`reserved")`, `reserved")«→ from None»`},
		"another constant":   {"LIMIT = 5", "LIMIT = «5→6»"},
		"it does not import": {`sys.path.append("plugins")`, "import missing_module"},
		"a patched constant": {"def show(",
			"«→from unittest import mock; mock.patch(__name__ + '.LIMIT', 987654).start()»\ndef show("},
		"a wrapped function": {"def show(", `def trace(module):
    for name in dir(module):
        if len(name) == 1:
            setattr(module, name, lambda n, inner=getattr(module, name): inner(n) + (n == 987654))
«→trace(sys.modules[__name__])»
def show(`},
		"a name that is lost": {"def show(",
			"«→setattr(sys.modules[__name__], 'f', lambda n, f=f: f(n) + (n == 987654))»\ndef show("},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := runText(t, strings.Replace(byContracts, miss[0], miss[1], 1), selected)
			if got := standings(report); got == "" || strings.Contains(got, "f:verified") {
				t.Errorf("got %q", got)
			}
		})
	}
}
