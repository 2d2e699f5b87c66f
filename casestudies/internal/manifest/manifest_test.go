package manifest

import (
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"asbefore/internal/result"
)

// load writes files, as names and texts, and reads the first.
func load(t *testing.T, folder string, files ...string) (*Manifest, error) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(folder, files[i]), []byte(files[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(folder, files[0]))
}

func TestAManifestReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text = `title = "Größen"
[defaults]
timeout = "90s"
limit = "5m"
overlays = ["o.toml"]

[[repository]]
url = "git@example.com:shop/cart.git"
pairs = [["1.0", "1.1"]]
select = ["cart.py::total"]
expect = {"cart.py::total" = "proved"}

[[repository]]
url = "../cart"
tags = "v*"
overlays = []
backend = "dafny, smt"
`
	folder := t.TempDir()
	want := &Manifest{Title: "Größen", Repositories: []Repository{{
		Spec: Spec{
			Name: "shop/cart", Source: Source{URL: "git@example.com:shop/cart.git"}, Limit: 5 * time.Minute,
			FetchLimit: 5 * time.Minute,
			Options: Options{Select: []string{"cart.py::total"}, Timeout: "1m30s", Overlays: []Overlay{
				{"--overlay", "o.toml", map[string]string{"o.toml": "# none", "o.proofs.dfy": "// none"}},
			}},
		},
		Series: Series{Pairs: [][2]string{{"1.0", "1.1"}}},
		Expect: map[string]result.Verdict{"cart.py::total": result.Proved},
	}, {
		Spec: Spec{
			Name: "cart", Source: Source{URL: filepath.Join(folder, "../cart")}, Limit: 5 * time.Minute,
			FetchLimit: 5 * time.Minute,
			Options:    Options{Timeout: "1m30s", Backend: "dafny,smt"},
		},
		Series: Series{Versions: "v*"},
	}}}
	for _, saved := range []string{
		text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"),
		strings.TrimSpace(strings.ReplaceAll(text, "\n", " \n\n\t")),
	} {
		got, err := load(t, folder, "study.toml", saved, "o.toml", "# none", "o.proofs.dfy", "// none")
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives\n%+v, %v; want\n%+v", saved, got, err, want)
		}
	}
}

func TestEveryMistakeNamesItsLine(t *testing.T) {
	const good = "[[repository]]\nurl = 'a'\ncommits = 1\n"
	// The line that ends in "#" is the one to be named.
	for text, want := range map[string]string{
		"#":                                   "names no repository",
		"[[repositories]] #":                  "did you mean",
		"[repository] #\nurl = 'a'":           "write it as [[repository]] tables",
		"title = 3 #\n" + good:                `write it as title = "..."`,
		"[defaults]\nurl = 'a' #\n" + good:    "cannot have a default",
		good + "[[repository]] #\ntags = '*'": "has no source",
		good + "[[repository]] #\nurl = 'b'":  "nothing to compare",
		good + "package = 'a' #":              "both url and package",
		good + "url = 'b' #":                  "correct the TOML",
		good + "tags = v1 #":                  "correct the TOML",
		good + "selct = [] #":                 "did you mean",
		good + "select = 'a.py' #":            "is not a list",
		good + "last = 2 #":                   "goes only with tags or releases",
		good + "pairs = [] #":                 "the list is empty",
		good + "pairs = ['1', '2'] #":         "is not a list",
		good + "pairs = [[1.10, 1.2]] #":      "is not text in quotes",
		good + "pairs = [['--all', '2']] #":   "starts with a dash",
		good + "tags = '[' #":                 "is not a pattern",
		good + "message = '(' #":              "missing closing )",
		good + "timeout = 10 #":               "is not a length of time",
		good + "backend = 'coq' #":            "there is no back end",
		good + "no-exec = 'yes' #":            "is not a boolean",
		good + "overlays = ['none.toml'] #":   "no such file",
		good + "requirements-file = '/r' #":   "from the repository's root",

		good + "pairs = [\n['1', '2'],\n['3'], #\n]":                          "an old and a new revision",
		good + "[repository.expect]\n'a::f' = 'proved'\n'a::g' = 'same' #":    "is not proved, counterexample",
		good + good + "[repository.expect]\nf = 'proved' #":                   "is not PATH::NAME",
		"[[repository]]\nurl = 'https://me:secret@example.com/a' #\nlast = 1": "credentials in a URL",
	} {
		before, _, _ := strings.Cut(text, "#")
		line := 1 + strings.Count(before, "\n")
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			_, err := load(t, t.TempDir(), "study.toml", saved)
			if err == nil || !strings.Contains(err.Error(), "study.toml, line "+strconv.Itoa(line)+": ") ||
				!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%q gives %v, want line %d and %q", saved, err, line, want)
			}
		}
	}
}

func TestTablesThatWouldLookAlikeAreNumbered(t *testing.T) {
	const table = "[[repository]]\ncommits = 1\n"
	text := table + "url = 'a/shop'\n" +
		table + "url = 'a/shop'\n" +
		table + "url = 'b/shop.git'\n" +
		table + "url = 'a/shop'\nno-exec = true"
	m, err := load(t, t.TempDir(), "study.toml", text)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"shop", "shop", "shop (2)", "shop (3)"} {
		if got := m.Repositories[i].Name; got != want {
			t.Errorf("table %d is called %q, want %q", i, got, want)
		}
	}
}

func TestTheShippedManifestsLoad(t *testing.T) {
	for _, name := range []string{"published.toml", "releases.toml"} {
		if _, err := Load(filepath.Join("../..", name)); err != nil {
			t.Error(err)
		}
	}
}
