package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"asbefore/internal/analysis/project/projecttest"
)

const shop = `#@ intent Split the bill evenly.
# proofside equation: result = cents // people
def share(cents: int, people: int = 2) -> int:  # a private note
    """A private docstring."""
    return cents // people


def plain(n: int) -> int:
    return n + 41
`

const goodReply = `{"requires": ["people > 0"], "ensures": ["result * people <= cents"]}`

// fakeModel answers every request with one reply, and keeps the requests.
type fakeModel struct {
	*httptest.Server
	mu       sync.Mutex
	reply    string
	requests []string
}

func newProject(t *testing.T, reply string) *fakeModel {
	projecttest.Python(t) // started here, since it must outlive the folder
	t.Chdir(t.TempDir())
	put(t, "shop.py", shop)
	m := &fakeModel{reply: reply}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		m.requests = append(m.requests, fmt.Sprintf("%s [%s] %s", r.URL.Path, r.Header.Get("Authorization"), body))
		content, _ := json.Marshal(m.reply)
		fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %s}}]}`, content)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *fakeModel) propose(t *testing.T, succeeds bool, says string, args ...string) {
	t.Helper()
	command(t, succeeds, says, append([]string{"propose", "--model", "tiny", "--endpoint", m.URL}, args...)...)
}

// sent returns the requests since it was last called.
func (m *fakeModel) sent() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer func() { m.requests = nil }()
	return strings.Join(m.requests, "\n")
}

func command(t *testing.T, succeeds bool, says string, args ...string) {
	t.Helper()
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(append(args, "--python", projecttest.Python(t).Executable))
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.ExecuteContext(t.Context())
	if said := fmt.Sprint(out.String(), err); (err == nil) != succeeds || !strings.Contains(said, says) {
		t.Fatalf("%v: want success %v and %q, got:\n%s", args, succeeds, says, said)
	}
}

func put(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, name, text string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil || !strings.Contains(string(data), text) {
		t.Fatalf("%s: want %q, got %q (%v)", name, text, data, err)
	}
	return string(data)
}

func TestProposeSendsTheBodyOnlyOnRequest(t *testing.T) {
	m := newProject(t, goodReply)
	t.Setenv("OPENAI_API_KEY", "not-named-for-it")
	m.propose(t, true, "Proposed for shop.py::share, unverified: shop.share.candidate.json\n  requires people > 0\n",
		".")
	sent := m.sent()
	for text, want := range map[string]bool{
		"/v1/chat/completions []": true, `"model":"tiny"`: true, "def share(cents: int, people: int=2)": true,
		"Split the bill evenly.":   true,
		"result = cents // people": true, "private": false, "return cents": false, "plain": false,
	} {
		if strings.Contains(sent, text) != want {
			t.Errorf("%q: want %v in %s", text, want, sent)
		}
	}
	m.propose(t, false, "has no `#@ intent`", "shop.py::plain")
	m.propose(t, false, `did you mean "plain"?`, "shop.py::plian")
	m.propose(t, false, `unknown name "people"`, "shop.py::plain", "--body")
	if sent := m.sent(); !strings.Contains(sent, "return n + 41") || strings.Contains(sent, "cents") {
		t.Error(sent)
	}
}

func TestACandidateIsKeptAndThenAccepted(t *testing.T) {
	const candidate, accepted = "shop.share.candidate.json", "shop.share.accepted.json"
	m := newProject(t, goodReply)
	command(t, false, "has no candidate", "accept", "shop.py::share")
	m.propose(t, true, "Proposed", "shop.py")
	first := holds(t, candidate, `"status": "unverified"`)
	m.sent()
	m.propose(t, false, "never overwritten", "shop.py::share")
	m.propose(t, true, "Kept the candidate", ".")
	holds(t, candidate, first)
	if m.sent() != "" {
		t.Error("the model was asked for what cannot be saved")
	}

	command(t, true, "Accepted for shop.py::share", "accept", ".")
	command(t, true, "Already accepted", "accept", ".")
	put(t, candidate, strings.Replace(first, "people > 0", "people > 1", 1))
	command(t, false, "give --replace", "accept", ".")
	holds(t, accepted, "people > 0")
	command(t, true, "requires people > 1", "accept", ".", "--replace")
	put(t, candidate, strings.Replace(first, "people > 0", "persons > 0", 1))
	command(t, false, candidate+`:7:6: unknown name "persons"`, "accept", ".", "--replace")
	holds(t, accepted, "people > 1")

	put(t, candidate, first)
	put(t, "shop.py", strings.Replace(shop, "people: int", "people: float", 1))
	command(t, false, "written for another signature", "accept", ".", "--replace")
	if err := os.Remove(candidate); err != nil {
		t.Fatal(err)
	}
	m.propose(t, true, "Proposed", ".")
	command(t, true, "Accepted", "accept", ".", "--replace")
	holds(t, accepted, "people: float")
	if left, _ := filepath.Glob("*"); len(left) != 3 {
		t.Errorf("files left: %v", left)
	}
}

func TestOneFailureDoesNotStopAFolder(t *testing.T) {
	m := newProject(t, goodReply)
	put(t, "a.py", "#@ intent Anything.\ndef other(n): pass\n")
	put(t, "b.py", "#@ intent Attached to nothing.\n")
	put(t, "deep/er/c.py", "class Till:\n    #@ intent Share.\n    def split(self, cents, people): pass\n")
	m.propose(t, false, "b.py:1:4: this intent line is attached to nothing", ".")
	put(t, "shop.gone.candidate.json", "{}")
	command(t, false, `shop.py has no function "gone"`, "accept", ".")
	holds(t, "shop.share.accepted.json", `"status": "accepted"`)
	holds(t, "deep/er/c.Till.split.accepted.json", "people > 0")
}
