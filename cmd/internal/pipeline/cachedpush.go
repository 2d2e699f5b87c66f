package pipeline

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/cache"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
	"asbefore/witness"
)

// push describes the new revision by how it differs from the old one, so that two pushes can be compared.
//
// Pushes with one Skeleton differ only in the bodies of functions, and in documents. A run that enters none of those
// functions, and opens none of those documents, goes the same way in both.
type push struct {
	Skeleton cache.Key
	// Bodies has, for each changed Python file, its outermost functions in order. Documents has the digest of each.
	Bodies    map[string][]body
	Documents map[string]string
}

// body is where a function lies, from its first decorator, and a digest of its statements.
type body struct {
	Line, End int
	Digest    string
}

func (s *session) describePush() *push {
	p := &push{Bodies: map[string][]body{}, Documents: map[string]string{}}
	skeletons := map[string]string{}
	for _, e := range s.edits {
		files := []string{e.Path}
		if e.Old != nil {
			files = append(files, e.Old.Path)
		}
		for _, file := range files {
			if p.Bodies[file] != nil || skeletons[file] != "" {
				continue
			}
			isPython := strings.HasSuffix(file, ".py")
			if isPython && e.Code != result.CodeBudget && !s.New.IsTest(file) {
				if skeleton, bodies := split(s.New.Module(file)); skeleton != "" {
					p.Bodies[file] = bodies
					if before, _ := split(s.Old.Module(file)); before != skeleton {
						skeletons[file] = skeleton
					}
					continue
				}
			}
			content, err := fs.ReadFile(s.New.FS, file)
			digest := edits.Digest(string(content), fmt.Sprint(err == nil))
			if !isPython && (e.Inert == edits.Documentation || e.Inert == edits.Tooling) {
				p.Documents[file] = digest
			} else {
				skeletons[file] = digest
			}
		}
	}
	p.Skeleton = cache.NewKey(skeletons)
	return p
}

// compiled matches the decorators under which a function runs unseen by a tracer.
var compiled = regexp.MustCompile(`(?m)^\s*@.*(jit|vectorize)`)

// split digests a module's functions' statements apart from all else, which shows without a call.
func split(m *project.Module) (skeleton string, bodies []body) {
	if m == nil || m.Err != nil {
		return "", nil
	}
	var rest []string
	next := 1
	m.Tree.Walk(func(n *pyast.Node) bool {
		if !n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef) {
			return true
		}
		first, statements := syntax.FirstLine(n), n.Body()
		from := max(syntax.FirstLine(statements[0]), n.Line+1)
		if syntax.IsDocstring(n, statements[0]) {
			from = statements[0].EndLine + 1
		}
		if compiled.MatchString(strings.Join(m.Lines(first, n.Line), "\n")) {
			from = n.EndLine + 1
		}
		from = min(from, n.EndLine+1)
		rest = append(append(rest, m.Lines(next, from-1)...), fmt.Sprint("yields: ", n.Scope.Generator))
		bodies, next = append(bodies, body{first, n.EndLine, edits.Digest(m.Lines(from, n.EndLine)...)}), n.EndLine+1
		return false
	})
	return edits.Digest(append(rest, m.Lines(next, strings.Count(m.Text, "\n")+1)...)...), bodies
}

// delta is how a push differs from an earlier one that has the same skeleton.
type delta struct {
	before, now map[string][]body // of the files that differ
	documents   []string
}

func (s *session) deltaSince(earlier *push) delta {
	now, d := s.runCache.push(), delta{before: map[string][]body{}, now: map[string][]body{}}
	bodiesIn := func(p *push, file string) []body {
		bodies, changed := p.Bodies[file]
		if !changed {
			_, bodies = split(s.Old.Module(file))
		}
		return bodies
	}
	for _, p := range []*push{earlier, now} {
		for file := range p.Bodies {
			if before, after := bodiesIn(earlier, file), bodiesIn(now, file); !slices.Equal(before, after) {
				d.before[file], d.now[file] = before, after
			}
		}
		for file := range p.Documents {
			if earlier.Documents[file] != now.Documents[file] {
				d.documents = append(d.documents, file)
			}
		}
	}
	return d
}

// touches reports whether any of some lines of the present push lies in a function that has changed.
func (d delta) touches(places ...witness.Place) bool {
	return slices.ContainsFunc(places, func(at witness.Place) bool {
		i := slices.IndexFunc(d.now[at.Path], func(b body) bool { return b.Line <= at.Line && at.Line <= b.End })
		return i >= 0 && d.now[at.Path][i].Digest != d.before[at.Path][i].Digest
	})
}

// move returns where a line of the earlier push now is. One in a function that has changed stays in that function.
func (d delta) move(file string, line int) int {
	shift := 0
	for i, before := range d.before[file] {
		now := d.now[file][i]
		if line <= before.End {
			return min(line+shift, now.End)
		}
		shift = now.End - before.End
	}
	return line + shift
}

func (d delta) moveLines(file string, lines []int) {
	for i := range lines {
		lines[i] = d.move(file, lines[i])
	}
}

// moveAll brings the lines of an earlier outcome up to date. File is that of its callable.
func (d delta) moveAll(found *witness.Outcome, file string) {
	d.moveLines(file, found.Unreached)
	for _, w := range slices.Concat(found.Witnesses, found.Caveats) {
		d.moveLines(file, w.Lines)
	}
	places := [][]witness.Place{found.Entered}
	for _, trace := range found.Traces {
		places = append(places, trace.New)
	}
	for _, some := range places {
		for i, at := range some {
			some[i].Line = d.move(at.Path, at.Line)
		}
	}
}
