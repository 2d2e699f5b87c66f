package contract

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"asbefore/internal/analysis/project"
)

// Options name the contracts that do not stand in the source.
type Options struct {
	// Overlays are TOML files.
	Overlays []string
	// Requires, Ensures and the JSON in File apply to the callables for which Given says so.
	Requires, Ensures []string
	File              string
	Given             func(*project.Callable) bool
	// Candidates also reads proposed contracts that nobody has accepted.
	Candidates bool
	// Lenient is for code that may have been written with no thought of contracts. In a module where no "#@" line looks
	// like a clause, they are ordinary comments.
	// A bound or a decorator that cannot be read is listed in Contract.Unread.
	// What classes claim, and the bounds of other libraries than annotated-types, are passed over.
	Lenient bool
}

// Reader reads the contracts of one revision. It is safe for concurrent use.
type Reader struct {
	project  *project.Project
	options  Options
	overlays []*overlay
	given    []*value // each a table of clauses
	modules  sync.Map // *project.Module to func() *reading
	folders  sync.Map // a folder's path to its JSON files
	// hasBounds reports whether some module may define an alias with bounds.
	hasBounds func() bool
}

// NewReader reads the files that the options name, and fails if one does not fit the project.
// The error is a Malformed unless a file cannot be read at all.
func NewReader(p *project.Project, options Options) (*Reader, error) {
	r := &Reader{project: p, options: options, hasBounds: sync.OnceValue(func() bool { return mayDefineBounds(p) })}
	var problems Malformed
	for _, name := range options.Overlays {
		o, err := readOverlay(p, name)
		if _, unread := errors.AsType[*fs.PathError](err); unread {
			return nil, err
		} else if problems.note(err); o != nil {
			r.overlays = append(r.overlays, o)
		}
	}
	if options.File != "" {
		data, err := os.ReadFile(options.File)
		if err != nil {
			return nil, fmt.Errorf("cannot read the contract: %w; correct --contract", err)
		}
		if root, err := parseJSON(clean(options.File, data)); problems.note(err) {
			t := table{root, &problems}.versioned(jsonKeys...)
			r.given = append(r.given, root)
			if t.stored().Status == Candidate.Status() && !options.Candidates {
				problems.add(root.at(0),
					"nobody has accepted this candidate; run `asbefore accept`, or give --candidates")
			}
		}
	}
	if len(options.Requires)+len(options.Ensures) > 0 {
		r.given = append(r.given, &value{
			fields: map[string]*value{
				"requires": listOf("--requires", options.Requires), "ensures": listOf("--ensures", options.Ensures),
			},
		})
	}
	for _, o := range r.overlays {
		for _, e := range o.entries {
			problems.note(r.Check(e.callable.Module))
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// Project returns the revision whose contracts the reader reads.
func (r *Reader) Project() *project.Project { return r.project }

// listOf makes a list of clauses that stand in no file. Each counts as a line.
func listOf(label string, clauses []string) *value {
	list := &value{kind: listValue}
	for i, text := range clauses {
		list.items = append(list.items, &value{
			kind: textValue, source: file(label, strings.Repeat("\n", i)+text).from(i),
		})
	}
	return list
}

// Of returns a callable's contract. It fails, with a Malformed, if any contract in the callable's module is malformed.
func (r *Reader) Of(callable *project.Callable) (*Contract, error) {
	read := r.read(callable.Module)
	if err := read.problems.Err(); err != nil {
		return nil, err
	}
	if d := read.drafts[callable]; d != nil {
		return d.Contract, nil
	}
	return &Contract{Callable: callable, Specs: read.specs, Sidecars: read.sidecars, Shared: read.shared}, nil
}

// Check returns all that is malformed in a module's contracts, even if it has no function.
func (r *Reader) Check(m *project.Module) error { return r.read(m).problems.Err() }

// Has reports whether anything is claimed in a module, well or badly. It is quick where nothing is.
func (r *Reader) Has(m *project.Module) bool {
	read := r.read(m)
	for _, d := range read.drafts {
		if !d.Empty() || len(d.Unread) > 0 {
			return true
		}
	}
	return len(read.problems) > 0
}

func (r *Reader) read(m *project.Module) *reading {
	once, _ := r.modules.LoadOrStore(m, sync.OnceValue(func() *reading {
		if m.Err != nil || !r.mayHave(m) {
			return &reading{}
		}
		return r.readModule(m)
	}))
	return once.(func() *reading)()
}

// signs are the words that a lenient reader looks for. Any other reads every module, since a contract may come from
// an alias or a class that is defined elsewhere.
var signs = []string{
	"#@", "# @ ", "proofside", "icontract", "deal", "@require", "@ensure", ".require", ".ensure", "Annotated",
	"assert_refined", "pre:", "post:", "post[",
}

func (r *Reader) mayHave(m *project.Module) bool {
	return !r.options.Lenient || r.given != nil ||
		slices.ContainsFunc(r.overlays, func(o *overlay) bool { return o.covers(m) }) ||
		slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(m.Text, sign) }) ||
		r.storedFiles(m, Accepted) != nil || r.storedFiles(m, Candidate) != nil || r.hasBounds()
}

func newReading(m *project.Module) *reading {
	r := &reading{
		text: textOf(m), drafts: map[*project.Callable]*draft{}, classes: map[*project.Class]*classClaims{},
		homes: map[*project.Module]*reading{},
	}
	r.places = sync.OnceValue(r.findPlaces)
	return r
}

// readSpecs finds the module's clauses in comments, and reads its spec functions and those of its overlays.
func (r *reading) readSpecs(overlays []*overlay) {
	comments := r.findComments()
	if r.lenient && !slices.ContainsFunc(comments, r.looksLikeClause) {
		comments = nil
	}
	if !r.lenient {
		r.doubtComments(comments)
	}
	specs, comments := r.takeSpecs(comments)
	for _, o := range overlays {
		specs = append(specs, o.specsFor(r.module)...)
	}
	r.pureSpecs()
	if r.offersSeparate(specs) {
		r.specNames = append(r.specNames, Separate)
	}
	for _, spec := range specs {
		r.spec(spec)
	}
	r.supplyWalks()
	r.comments = comments
}

// readSource reads what the module itself claims.
func (r *reading) readSource(overlays []*overlay) {
	r.readSpecs(overlays)
	for _, c := range r.module.Callables()[1:] {
		d := r.draft(c)
		d.aside(d.inCode)
		d.aside(d.around)
	}
	r.attach(r.comments)
	if !r.lenient {
		r.readThreads(r.comments)
		for _, c := range r.module.Callables()[1:] {
			r.draft(c).checkFrame()
		}
		r.checkClasses()
	}
}

func (r *Reader) readModule(m *project.Module) *reading {
	read := newReading(m)
	read.lenient = r.options.Lenient
	overlays := slices.DeleteFunc(slices.Clone(r.overlays), func(o *overlay) bool { return !o.covers(m) })
	read.readSource(overlays)
	for _, o := range overlays {
		for _, e := range o.entries {
			if e.callable.Module == m {
				read.draft(e.callable).overlay(e.value)
			}
		}
	}
	r.readStored(read)
	read.readProofside()
	for _, c := range m.Callables()[1:] {
		for _, given := range r.given {
			if r.options.Given == nil || r.options.Given(c) {
				read.draft(c).fromJSON(given)
			}
		}
	}
	read.findSidecars(overlays)
	for _, d := range read.drafts {
		d.finish()
	}
	if len(read.problems) > 0 && !read.lenient { // no callable's contract will be asked for, so these are told now
		for _, d := range read.drafts {
			read.problems = append(read.problems, d.Unread...)
		}
	}
	return read
}

func (r *reading) findSidecars(overlays []*overlay) {
	r.sidecars = map[string]Sidecar{}
	for _, kind := range []string{"dfy", "lean"} {
		beside := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) + ".proofs." + kind }
		name := beside(r.module.Path)
		data, err := fs.ReadFile(r.module.Project.FS, name)
		for _, o := range overlays {
			if errors.Is(err, fs.ErrNotExist) {
				name = beside(o.path)
				data, err = os.ReadFile(name)
			}
		}
		if err == nil {
			r.sidecars[kind] = Sidecar{name, clean(name, data).text}
		} else if !errors.Is(err, fs.ErrNotExist) {
			r.problems.add(Pos{name, 1, 1}, "cannot read the sidecar: %s", err)
		}
	}
}
