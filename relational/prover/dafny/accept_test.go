package dafny

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var declarationStart = regexp.MustCompile(
	`^(?:  )?(?:function|predicate|lemma|const|type|datatype) (?:\{:[^}]*\} )*(\w+)`)

// split cuts Dafny text into declarations. Those outside a module go into Product.
func split(text string) (decls []Decl, lemmas []string) {
	module := "Product"
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, "module "); found {
			module = strings.Fields(rest)[0]
		} else if match := declarationStart.FindStringSubmatch(line); match != nil {
			decls = append(decls, Decl{Module: module, Name: match[1], Text: line})
			if strings.Contains(match[0], "lemma ") {
				lemmas = append(lemmas, match[1])
			}
		} else if len(decls) > 0 && line != "}\n" && !strings.HasPrefix(line, "  import ") {
			decls[len(decls)-1].Text += line
		}
	}
	return decls, lemmas
}

// recording is one run of Dafny 4.11.
type recording struct {
	transcript
	fields  map[string]string
	printed []*decl
	goals   []*decl
}

func readRecording(t testing.TB, name string) recording {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "dafny4", name))
	if err != nil {
		t.Fatal(err)
	}
	r := recording{fields: map[string]string{}}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		r.fields[key] = value
	}
	for _, file := range archive.Files {
		r.fields[file.Name] = string(file.Data)
	}
	r.output, r.log = r.fields["stdout"]+r.fields["stderr"], []byte(r.fields["log.json"])
	if r.status, err = strconv.Atoi(r.fields["status"]); err != nil {
		r.status = -1
	}
	decls, lemmas := split(r.fields[ProductFile])
	p := indexDecls(decls)
	for _, name := range lemmas {
		r.goals = append(r.goals, p[name])
	}
	r.printed = closure(r.goals...)
	return r
}

func (r recording) accepted() (names []string) {
	if e := readLog(dafny4{}, r.transcript, r.printed); e != nil {
		decided := e.judge(r.goals, r.printed)
		for _, goal := range r.goals {
			if decided[goal].Proved {
				names = append(names, goal.Module+"."+goal.Name)
			}
		}
	}
	return names
}

func TestAcceptsJustWhatEachRecordedRunLists(t *testing.T) {
	files, _ := filepath.Glob("testdata/dafny4/*.txtar")
	if len(files) < 19 {
		t.Fatalf("found only %d recorded runs", len(files))
	}
	for _, file := range files {
		r := readRecording(t, filepath.Base(file))
		want := strings.Fields(strings.TrimPrefix(r.fields["accept"], "none"))
		if got := r.accepted(); !slices.Equal(got, want) {
			t.Errorf("%s: accepted %v, want %v", file, got, want)
		}
		if got, want := noSolver.MatchString(r.output), strings.Contains(file, "z3-missing"); got != want {
			t.Errorf("%s: solver missing = %v", file, got)
		}
	}
}

func TestTheRecordedForallsWithNoBodyNeverReachDafny(t *testing.T) {
	for _, name := range []string{"bodiless-forall.txtar", "bodiless-forall-before-if.txtar"} {
		decls, _ := split(readRecording(t, name).fields[ProductFile])
		decls[0].Text += "}\n"
		if got := indexDecls(decls)["Wrong"].refusal; !strings.Contains(got, "no body") {
			t.Errorf("%s: refused for %q", name, got)
		}
	}
}

func TestDamagedEvidenceProvesNothing(t *testing.T) {
	replace := func(old, new string) func(*recording) {
		return func(r *recording) { r.log = []byte(strings.ReplaceAll(string(r.log), old, new)) }
	}
	for name, damage := range map[string]func(*recording){
		"log cut short":           func(r *recording) { r.log = r.log[:len(r.log)-3] },
		"no summary":              func(r *recording) { r.output = "" },
		"crash after the log":     func(r *recording) { r.status = 134 },
		"failure not in the log":  func(r *recording) { r.status = 4 },
		"statement taken as true": func(r *recording) { r.output += "Warning: this forall statement has no body\n" },
		"warning of a later day": func(r *recording) {
			r.output += "product.dfy(1,1): Warning: this is taken as given\n"
		},
		"lemma absent":           replace("Product.True", "Product.Other"),
		"only well-formedness":   replace("(correctness)", "(well-formedness)"),
		"outcome of a later day": replace(`"Correct"`, `"Bounded"`),
		"unknown member failed": replace(`Results":[{"name"`,
			`Results":[{"name":"Py.Hidden (well-formedness)","outcome":"Errors"},{"name"`),
	} {
		r := readRecording(t, "proved.txtar")
		damage(&r)
		if got := r.accepted(); got != nil {
			t.Errorf("%s: accepted %v", name, got)
		}
	}
}

func TestRecursiveFunctionThatWasNeverCheckedProvesNothing(t *testing.T) {
	r := readRecording(t, "endless-function.txtar")
	r.status, r.log = 0, []byte(`{"verificationResults":[{"name":"Product.Equal (correctness)","outcome":"Correct"}]}`)
	if got := r.accepted(); got != nil {
		t.Errorf("accepted %v", got)
	}
}

func TestRecordedDeadlineNamesTheOffender(t *testing.T) {
	for _, name := range []string{"deadline.txtar", "z3-killed.txtar"} {
		r := readRecording(t, name)
		r.stalled = true
		v := &verification{dafny: &Dafny{dialect: dafny4{}}, limits: Limits{}.withDefaults()}
		decided, again := v.read(r.transcript, r.goals, r.printed, nil)
		if got := decided[r.goals[1]]; len(decided) != 1 || got.Failed != "Endless" || !got.TimedOut {
			t.Errorf("%s: decided %v", name, decided)
		}
		if len(again) != 1 || len(again[0]) != 3 {
			t.Errorf("%s: would run %v again, want the other three goals", name, again)
		}
	}
}

func TestDafny4IsCalledAsRecorded(t *testing.T) {
	command := readRecording(t, "z3-missing.txtar").fields["command"]
	recorded := strings.NewReplacer("'", "", "time-limit 0", "time-limit 10").Replace(command)
	args := dafny4{}.arguments(Limits{Resources: 2_000_000}.withDefaults(), "/nonexistent/z3")
	if got := "dafny " + strings.Join(args, " "); got != recorded {
		t.Errorf("got  %s\nwant %s", got, recorded)
	}
}

func TestVersions(t *testing.T) {
	for said, want := range map[string]dialect{
		"Dafny 2.3.0.10506\n*** Error: '/version'":          dafny2{},
		"dafny 4.9.1.0\n":                                   dafny4{},
		"dafny 4.11.0.0\n":                                  dafny4{},
		"4.11.0+fcb2042d6d043a2634f0854338c08feeaaaf4ae2\n": dafny4{},
		"dafny 4.8.1.0\n":                                   nil,
		"Python 3.11.2\n":                                   nil,
	} {
		if _, got, err := identify(said); got != want || (err == nil) != (want != nil) {
			t.Errorf("%q: got %T, %v", said, got, err)
		}
	}
}
