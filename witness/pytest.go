package witness

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"asbefore/internal/python/pyval"
	"asbefore/internal/wholefile"
	"asbefore/witness/worker"
)

//go:embed pytest.tmpl
var pytestSource string

var (
	pytestFunctions = template.FuncMap{"quote": pyval.Quote}
	pytestTemplate  = template.Must(template.New("test").Funcs(pytestFunctions).Parse(pytestSource))
	notInAName      = regexp.MustCompile(`[^\pL\pN]+`)
)

// WriteTests writes each witness found so far into the folder, as a pytest file that passes on the old version and
// fails on the new one when it is run from the top of a checkout. For a violation it fails while the outcome stays the
// same. A witness that no outcome shows gets none.
func (s *Search) WriteTests(folder string) error {
	_, showing, _ := strings.Cut(worker.Showing, "\n\n")
	name := notInAName.ReplaceAllString(strings.TrimSuffix(s.subject.Module.Path, ".py")+" "+s.subject.Name, "_")
	for i, found := range s.ranked() {
		if found.relevance != reportable || slices.Contains([]string{narrowed, "requires", "invariant"}, found.Kind) {
			continue
		}
		var text strings.Builder
		err := pytestTemplate.Execute(&text, map[string]any{
			"Module": s.modules[oldSide].Name, "Root": s.modules[oldSide].Root,
			"SetVariables": s.searcher.SetVariables(),
			"Reason":       s.subject.Name + ": " + found.reason,
			"Lines":        strings.Split(found.Code, "\n"), "Old": found.old, "Violation": s.verifying != nil,
			"Showing": strings.TrimSpace(showing),
		})
		if err == nil {
			// The line keeps apart names that differ only in punctuation.
			file := fmt.Sprintf("test_%s_%d_%d.py", name, s.subject.Node.Line, i+1)
			err = wholefile.Write(filepath.Join(folder, file), []byte(text.String()))
		}
		if err != nil {
			return fmt.Errorf("cannot write a reproducing test: %w; name another folder with --out", err)
		}
	}
	return nil
}
