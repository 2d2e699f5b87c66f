package propose

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/contract"
)

const key = "sk-for-this-test"

func TestRepliesAreParsedStrictly(t *testing.T) {
	subjects, err := contract.Subjects(projecttest.Load(t, "def f(xs): pass").Module("m.py"))
	if err != nil {
		t.Fatal(err)
	}
	const good = `{"requires": [], "ensures": ["result == len(xs)"]}`
	if stored, err := subjects[0].Reply(good + "\n"); err != nil || stored.Status != "unverified" ||
		stored.Signature != "def f(xs)" {
		t.Errorf("got %+v, %v", stored, err)
	}
	for _, reply := range []string{
		"", "null", "[]", "```json\n" + good + "\n```", "Here it is: " + good, good + good, good[:30],
		`{"ensures": ["result"]}`, `{"requires": [], "ensures": []}`, `{"requires": [], "ensures": "result"}`,
		`{"requires": [1], "ensures": ["result"]}`,
		`{"requires": [], "ensures": ["result"], "status": "accepted"}`,
		`{"requires": [], "ensures": ["result"], "ensures": ["xs"]}`,
		`{"requires": ["result"], "ensures": []}`, `{"requires": [], "ensures": ["ys"]}`,
		`{"requires": [], "ensures": ["xs.pop()"]}`,
		`{"requires": [], "ensures": ["result >"]}`,
	} {
		if _, err := subjects[0].Reply(reply); err == nil {
			t.Errorf("took %q", reply)
		}
	}
}

// TestWhereAKeyMayGo only builds clients, and sends nothing.
func TestWhereAKeyMayGo(t *testing.T) {
	t.Setenv("KEY", key)
	for endpoint, want := range map[string]string{
		"https://models.test/v1/":               "https://models.test/v1/chat/completions",
		"http://localhost:1":                    "http://localhost:1/v1/chat/completions",
		"http://[::1]:1/a/chat/completions?v=1": "http://[::1]:1/a/chat/completions?v=1",
		"":                                      "", "http://models.test/v1": "", "http://localhost.test/v1": "",
		"http://127.0.0.1.test": "", "https://a:b@models.test": "",
		"models.test/v1": "", "ftp://localhost": "",
	} {
		got := ""
		if m, err := NewModel("m", endpoint, "KEY", time.Minute); err == nil {
			got = m.url.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", endpoint, got, want)
		}
	}
	if _, err := NewModel("m", "https://models.test", "UNSET_IN_THIS_TEST", time.Minute); err == nil {
		t.Error("took a key that is not set")
	}
	if m, err := NewModel("m", "", "", time.Minute); err != nil || m.key != "" ||
		m.url.String() != Ollama+"/chat/completions" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestAnswersOfTheEndpoint(t *testing.T) {
	t.Setenv("KEY", key)
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	complete := func(w io.Writer, content any) {
		fmt.Fprintf(w, `{"choices": [{"message": {"content": "%v"}}]}`, content)
	}
	for want, handler := range map[string]http.HandlerFunc{
		"has the key: true": func(w http.ResponseWriter, r *http.Request) {
			complete(w, fmt.Sprint("has the key: ", r.Header.Get("Authorization") == "Bearer "+key))
		},
		"never followed": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		},
		`401 "bad Bearer [key]"`: func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "bad "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		},
		"the key itself":        func(w http.ResponseWriter, _ *http.Request) { complete(w, key) },
		"not a chat completion": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"over a megabyte": func(w http.ResponseWriter, _ *http.Request) {
			complete(w, strings.Repeat("x", maxReplyBytes))
		},
		"no answer from": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewTLSServer(handler)
		m, err := NewModel("m", server.URL, "KEY", time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		m.client.Transport = server.Client().Transport
		reply, err := m.ask(t.Context(), "", "", contractOnly)
		if got := fmt.Sprint(reply, err); !strings.Contains(got, want) || strings.Contains(got, key) {
			t.Errorf("want %q, got %q", want, got)
		}
		server.Close()
	}
	if followed.Load() {
		t.Error("a redirect was followed")
	}
}

func TestASilentEndpointTimesOut(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	m, _ := NewModel("m", server.URL, "", 20*time.Millisecond)
	if _, err := m.ask(t.Context(), "", "", contractOnly); err == nil || !strings.Contains(err.Error(), "--timeout") {
		t.Errorf("got %v", err)
	}
}
