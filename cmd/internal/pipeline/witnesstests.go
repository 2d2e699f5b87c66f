package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
	"asbefore/internal/wholefile"
	"asbefore/witness"
)

// writeTests keeps each witness as a pytest file, if Out asks for the evidence.
func (s *session) writeTests(ctx context.Context, tasks []*task) error {
	if s.Out == "" {
		return nil
	}
	files, done := map[string]string{}, map[*task]bool{}
	var roots []string
	for _, owner := range tasks {
		for _, t := range append([]*task{owner}, owner.readers...) {
			if done[t] {
				continue
			}
			done[t] = true
			for i, w := range t.Witnesses {
				name, text, err := s.testOf(ctx, t, i)
				if err != nil {
					return err
				}
				if module := t.namespace(); text != "" && w.Test == nil && module != nil {
					roots = append(roots, module.Root)
				}
				if text != "" && s.Apart() {
					text = s.howToReplay() + text
				}
				addFile(files, name, text)
			}
		}
	}
	const conftest = "conftest.py"
	there, err := os.ReadFile(filepath.Join(s.Out, conftest))
	if len(roots) > 0 && (errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(string(there), witness.ConftestHeader)) {
		files[conftest] = witness.Conftest(roots)
	}
	for name, text := range files {
		if err := wholefile.Write(filepath.Join(s.Out, name), []byte(text)); err != nil {
			return fmt.Errorf("cannot write a reproducing test: %w; name another folder with --out", err)
		}
	}
	return nil
}

// howToReplay is a comment that tells the two environments apart.
func (s *session) howToReplay() string {
	return fmt.Sprintf("# The old version runs under %s,\n# and the new under %s.\n",
		pyval.Quote(s.EnvironmentOf(0).Executable), pyval.Quote(s.EnvironmentOf(1).Executable))
}

var notInAName = regexp.MustCompile(`[^\pL\pN]+`)

// testOf returns the file for one of a task's witnesses. Its text is "" if it gets none, or a reader's stands for it.
func (s *session) testOf(ctx context.Context, t *task, at int) (name, text string, err error) {
	w := t.Witnesses[at]
	if w.Test != nil {
		place := "# This file belongs at " + pyval.Quote(w.Test.Path) + ", from the top of a checkout.\n"
		return path.Base(w.Test.Path), place + strings.TrimPrefix(w.Test.Text, "\ufeff"), nil
	}
	isOriginal := func(other result.Witness) bool { return other.Old == w.Old && strings.HasSuffix(w.Code, other.Code) }
	hasOriginal := func(reader *task) bool { return slices.ContainsFunc(reader.Witnesses, isOriginal) }
	if slices.ContainsFunc(t.readers, hasOriginal) {
		return "", "", nil
	}
	searcher, err := s.searcher()
	if err != nil {
		return "", "", err
	}
	// The line keeps apart names that differ only in punctuation.
	name = fmt.Sprintln("test", strings.TrimSuffix(t.Path, ".py"), t.Name, t.Line) + fmt.Sprint(at+1)
	text, err = searcher.TestOf(ctx, t.namespace(), w)
	return strings.ToLower(notInAName.ReplaceAllString(name, "_")) + ".py", text, err
}

// namespace returns the module in which a task's witnesses run, or nil.
func (t *task) namespace() *project.Module {
	switch {
	case t.search != nil:
		return t.search.Namespace()
	case t.pair != nil:
		return cmp.Or(t.pair.Old, t.pair.New).Module
	case t.edit != nil:
		return t.edit.Old
	}
	return nil
}

// addFile adds a text once, under a name that no other has.
func addFile(files map[string]string, name, text string) {
	stem := strings.TrimSuffix(name, ".py")
	for n := 2; files[name] != "" && files[name] != text; n++ {
		name = fmt.Sprintf("%s_%d.py", stem, n)
	}
	if text != "" {
		files[name] = text
	}
}
