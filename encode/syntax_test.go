package encode_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/encode"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
)

// The file vN.py of syntax.txtar has what Python 3.N brought.
func TestAllSyntaxLowersAndAgreesWithCPython(t *testing.T) {
	py := start(t)
	archive, err := txtar.ParseFile(filepath.Join("testdata", "syntax.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, file := range archive.Files {
		if since, _ := strconv.Atoi(strings.Trim(file.Name, "v.py")); since <= py.Version[1] {
			files[file.Name] = &fstest.MapFile{Data: file.Data}
		}
	}
	p := load(t, py, files)
	encoder, c := selfEncoder(t, p)
	used := map[string]bool{}
	for _, callable := range outermost(t, p) {
		callable.Node.Walk(func(n *pyast.Node) bool { used[n.Kind.String()] = true; return true })
		for _, abstraction := range []encode.Abstraction{encode.AbstractNothing, encode.AbstractAll} {
			encoding, err := encoder.Lower(c.PairOf(callable), encode.Options{Abstract: abstraction})
			if err == nil {
				err = encoding.Old.Func.Check()
			}
			if err != nil {
				t.Errorf("%s: %v", callable, err)
			}
		}
	}
	const nodes = `[c.__name__ for base in (a.stmt, a.expr, a.pattern) for c in base.__subclasses__()` +
		` if "eprecated" not in (c.__doc__ or "eprecated")]`
	all, err := py.Eval("(lambda a: "+nodes+")(probe.find(a0)[1])", pyval.Str("ast"))
	if err != nil || len(all.Items) == 0 {
		t.Fatal("CPython lists no nodes: ", err)
	}
	for _, kind := range all.Items {
		if !used[string(kind.Text)] {
			t.Errorf("no sample has the node %s", kind)
		}
	}
	agree(t, p, 6, func(check result.Check) {
		if check.Status != result.Agrees && !strings.HasPrefix(check.Name, "whole_") {
			t.Errorf("%s is untested: %s %v", check.Name, check.Reason, check.Skipped)
		}
	})
}
