package witness

import "testing"

func TestTheImportCheckTakesASearchsWordOnlyForAnImportLikeItsOwn(t *testing.T) {
	const edited = "def f():\n-    return 1\n+    return 1 + 0\n"
	for name, c := range map[string]struct {
		change       string
		shared, fail bool
	}{
		"both import":     {"== m.py\n" + edited, true, false},
		"the new fails":   {"== m.py\n+1 / 0\n" + edited, false, true},
		"a hidden module": {"== select.py\npass\n== m.py\n+from select import select\n" + edited, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, old, new := importSearcher(t, c.change)
			m := Import{Old: old.Module("m.py"), New: new.Module("m.py")}
			s.For(m.Old.Callable("f"), m.New.Callable("f")).Initial(t.Context())
			check := importCheck{Import: m, searcher: s, name: "m"}
			for side, revision := range s.revisions {
				check.targets[side].Revision, check.targets[side].Root = revision, "."
			}
			if _, shared := check.importedBySearch(); shared != c.shared {
				t.Errorf("the search's import was taken: %v", shared)
			}
			if out, err := s.CheckImport(t.Context(), m); err != nil || out.Fails != c.fail {
				t.Errorf("got %+v, %v", out, err)
			}
		})
	}
}
