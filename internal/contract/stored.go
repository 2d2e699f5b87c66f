package contract

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/nearest"
)

// Stage says whether a stored contract is still a proposal.
type Stage string

// The stages. Each is also a part of the file's name.
const (
	Candidate Stage = "candidate"
	Accepted  Stage = "accepted"
)

// Status is what a file at this stage says of itself.
func (s Stage) Status() string {
	if s == Candidate {
		return "unverified"
	}
	return string(s)
}

// Stored is a proposed contract, as a JSON file beside its module holds it.
type Stored struct {
	Version   int      `json:"version"`
	Status    string   `json:"status"`
	Signature string   `json:"signature"`
	Model     string   `json:"model,omitempty"`
	Requires  []string `json:"requires"`
	Ensures   []string `json:"ensures"`
}

// SameClauses reports whether two claim the same, word for word.
func (s Stored) SameClauses(other Stored) bool {
	return slices.Equal(s.Requires, other.Requires) && slices.Equal(s.Ensures, other.Ensures)
}

// Path returns the file of a callable's stored contract: MODULE.QUALNAME.STAGE.json.
func (s Stage) Path(c *project.Callable) string {
	return strings.TrimSuffix(c.Module.Path, "py") + storedName(c) + s.suffix()
}

func storedName(c *project.Callable) string { return strings.ReplaceAll(c.Name, "<locals>.", "") }

func (s Stage) suffix() string { return "." + string(s) + ".json" }

// Owner returns the path of the module to which a file of this stage belongs, and the name of the callable.
// Both are "" for any other file.
func (s Stage) Owner(p *project.Project, file string) (module, name string) {
	rest, ok := strings.CutSuffix(file, s.suffix())
	for ok && path.Ext(rest) != "" {
		rest = strings.TrimSuffix(rest, path.Ext(rest))
		if _, found := slices.BinarySearch(p.Paths(), rest+".py"); found {
			return rest + ".py", file[len(rest)+1 : len(file)-len(s.suffix())]
		}
	}
	return "", ""
}

// Find returns the callable to which a file of this stage in a module's folder belongs.
func (s Stage) Find(m *project.Module, file string) (*project.Callable, error) {
	var names []string
	for _, c := range m.Callables()[1:] {
		names = append(names, storedName(c))
		if s.Path(c) == file {
			return c, nil
		}
	}
	_, name := s.Owner(m.Project, file)
	return nil, problemAt(Pos{file, 1, 1}, "this contract is attached to nothing: %s has no function %q%s", m.Path,
		name, nearest.Hint(name, names, "rename or delete the file"))
}

// storedFiles lists a module's files of one stage.
func (r *Reader) storedFiles(m *project.Module, stage Stage) (files []string) {
	if stage == Candidate && !r.options.Candidates {
		return nil
	}
	folder := path.Dir(m.Path)
	listing, found := r.folders.Load(folder)
	if !found {
		entries, _ := fs.ReadDir(r.project.FS, folder) // loading the project has listed it
		listing, _ = r.folders.LoadOrStore(folder, slices.DeleteFunc(slices.Clone(entries), func(e fs.DirEntry) bool {
			return path.Ext(e.Name()) != ".json"
		}))
	}
	for _, entry := range listing.([]fs.DirEntry) {
		if owner, _ := stage.Owner(r.project, path.Join(folder, entry.Name())); owner == m.Path {
			files = append(files, path.Join(folder, entry.Name()))
		}
	}
	return files
}

// readStored adds the accepted contracts. A candidate, where they are read, takes the place of one from which it
// differs.
func (r *Reader) readStored(read *reading) {
	chosen := map[*project.Callable]*value{}
	for _, stage := range []Stage{Accepted, Candidate} {
		for _, name := range r.storedFiles(read.module, stage) {
			c, err := stage.Find(read.module, name)
			if !read.problems.note(err) {
				continue
			}
			data, err := fs.ReadFile(r.project.FS, name)
			if err != nil {
				read.problems.add(Pos{name, 1, 1}, "cannot read the contract: %s", err)
			} else if root, err := parseJSON(clean(name, data)); read.problems.note(err) {
				t := table{root, &read.problems}
				t.isAt(stage)
				if chosen[c] == nil || !t.stored().SameClauses(table{chosen[c], t.problems}.stored()) {
					chosen[c] = root
				}
			}
		}
	}
	for c, root := range chosen {
		read.draft(c).fromJSON(root)
	}
}

func (t table) stored() (s Stored) {
	texts := func(key string) []string {
		all := []string{}
		for _, src := range t.texts(key) {
			all = append(all, src.text)
		}
		return all
	}
	one := func(key string) string { return strings.Join(texts(key), "") }
	return Stored{formatVersion, one("status"), one("signature"), one("model"), texts("requires"), texts("ensures")}
}

// isAt demands the marks of a stored contract.
func (t table) isAt(stage Stage) {
	t.needed("signature")
	if status, ok := t.needed("status"); ok && status.text != stage.Status() {
		t.problems.add(status.at(0),
			"the status of this file must be %q; a candidate is accepted with `asbefore accept`", stage.Status())
	}
}

var jsonKeys = []string{"version", "requires", "ensures", "decreases", "status", "signature", "model"}

func (d *draft) fromJSON(root *value) {
	t := table{root, &d.problems}.versioned(jsonKeys...)
	for _, then := range t.optional("signature") {
		if now := d.signature(); d.normal(then.text) != d.normal(now) {
			d.problems.add(then.at(0), "this contract was written for another signature; it is now `%s`, "+
				"so propose it again, or review it and correct the signature", now)
			return
		}
	}
	d.Unaccepted = d.Unaccepted || t.stored().Status == Candidate.Status()
	d.clauses(t)
}

func (d *draft) signature() string {
	return strings.TrimSuffix(d.normal(d.header(d.Callable.Node)), ":\n    pass")
}
