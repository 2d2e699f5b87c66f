package main

import (
	"strings"
	"testing"
)

const guardedShop = `import zlib
def price(code: str, cents: int) -> int:
    if zlib.crc32(code.encode(errors="replace")) == 0x3610A686:
        return min(cents, 50)
    return cents
def double(n: int) -> int:
    return n + n
def untouched():
    return "a private matter"
`

// compare always names the test's own endpoint.
func (m *fakeModel) compare(t *testing.T, succeeds bool, says string, args ...string) {
	t.Helper()
	put(t, "old/m.py", guardedShop)
	put(t, "new/m.py", strings.NewReplacer("50", "60", "n + n", "2 * n").Replace(guardedShop))
	usual := []string{"compare", "old", "new", "--backend=smt", "--allow-unsandboxed", "--fail-on=counterexample"}
	command(t, succeeds, says, append(usual, append(args, "--timeout=3s", "--endpoint", m.URL)...)...)
}

func TestAModelIsAskedAboutOpenEditsAndItsSnippetsAreConfirmed(t *testing.T) {
	m := newProject(t, "```json\n{\"snippets\": [\"price('hello', 1)\", \"price(\"]}\n```")
	m.compare(t, false, "snippets from the model: 2; agrees: 1; does not parse: 1", "--model=tiny")
	sent := m.sent()
	for _, part := range []string{"min(cents, 50)", "min(cents, 60)", "no input reached: [4]", "proof stopped: "} {
		if !strings.Contains(sent, part) {
			t.Errorf("the request lacks %q: %s", part, sent)
		}
	}
	if strings.Contains(sent, "private matter") || strings.Contains(sent, "double") {
		t.Errorf("more than the open edit was sent: %s", sent)
	}
}

func TestAModelDecidesNoVerdict(t *testing.T) {
	m := newProject(t, `{"verdict": "differs", "snippets": ["price('bye', 100)", "price.__code__.co_consts"]}`)
	m.compare(t, true, "outside the domain: 1; never ran an edit: 1", "--model=tiny")
	if sent := m.sent(); strings.Count(sent, "/chat/completions") != 2 || !strings.Contains(sent, "never ran an edit") {
		t.Errorf("want a second round that tells of the first: %s", sent)
	}
}

func TestAFailingEndpointCostsOnlyItsSnippets(t *testing.T) {
	m := newProject(t, "")
	m.Config.Handler = nil // it answers 404
	m.compare(t, true, "the model gave no more snippets", "--model=tiny")
}

func TestOnlyTheFlagTurnsAModelOn(t *testing.T) {
	m := newProject(t, "")
	m.compare(t, false, "name the model with --model")
	m.compare(t, false, "--no-exec forbids", "--model=tiny", "--no-exec")
	put(t, "new/pyproject.toml", "[tool.asbefore]\nendpoint = '"+m.URL+"'\nmodel = 'tiny'\n")
	command(t, false, "endpoint", "compare", "old", "new")
	if sent := m.sent(); sent != "" {
		t.Errorf("it sent %s", sent)
	}
}
