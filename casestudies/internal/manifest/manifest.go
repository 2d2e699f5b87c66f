// Package manifest reads the TOML file that says what a study compares.
//
// Load checks all that can be checked without a repository, and every error names its line.
// What it returns needs nothing more from the manifest's folder but the sources themselves:
// paths are absolute, and overlays are held as text.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"asbefore/internal/nearest"
	"asbefore/internal/result"
	"asbefore/internal/tomlplace"
)

// DefaultLimit bounds one comparison, unless the manifest says otherwise.
const DefaultLimit = 30 * time.Minute

// Manifest is a study.
type Manifest struct {
	Title        string
	Repositories []Repository
}

// Repository is one [[repository]] table, with the defaults filled in.
type Repository struct {
	Spec
	Series Series
	// Expect gives, by PATH::NAME, the verdict that a callable should get in every pair.
	Expect map[string]result.Verdict
}

// Spec is all that a machine needs, beside a pair of revisions, to compare them.
type Spec struct {
	Name    string  `json:"name"`
	Source  Source  `json:"source"`
	Options Options `json:"options"`
	// Limit bounds one comparison, and FetchLimit one clone, download or installation.
	Limit      time.Duration `json:"limit"`
	FetchLimit time.Duration `json:"fetch_limit"`
}

// Source says where the code is. Exactly one of URL, Package and Folder is set.
type Source struct {
	URL     string `json:"url,omitempty"` // or the absolute path of a git repository
	Package string `json:"package,omitempty"`
	Folder  string `json:"folder,omitempty"`

	Platform string `json:"platform,omitempty"` // of a package's wheels
	Sdists   bool   `json:"sdists,omitempty"`   // pip may run a package's setup.py
}

func (s Source) String() string { return cmp.Or(s.URL, s.Package, s.Folder) }

// Options are what can change a verdict.
type Options struct {
	Unpack           []string  `json:"unpack,omitempty"` // the only files of a wheel to compare
	Select           []string  `json:"select,omitempty"`
	Assume           []string  `json:"assume,omitempty"`
	Python           string    `json:"python,omitempty"`
	Requirements     []string  `json:"requirements,omitempty"`
	RequirementsFile string    `json:"requirements_file,omitempty"`
	Overlays         []Overlay `json:"overlays,omitempty"`
	Timeout          string    `json:"timeout,omitempty"`
	Backend          string    `json:"backend,omitempty"`
	EditedOnly       bool      `json:"edited_only,omitempty"`
	NoExec           bool      `json:"no_exec,omitempty"`
	NoFingerprints   bool      `json:"no_fingerprints,omitempty"`
}

// Overlay is a file of contracts, and the flag of compare that attaches it.
type Overlay struct {
	Flag string `json:"flag"`
	Name string `json:"name"`
	// Files has its text and that of its sidecars, by name.
	Files map[string]string `json:"files"`
}

// Series says which pairs to compare: those listed, and those that the other fields find.
type Series struct {
	Pairs [][2]string
	// Versions and Except are globs over a repository's tags or a package's releases.
	Versions string
	Except   []string
	Last     int // how many of the pairs of versions to keep; 0 for all
	// Commits is how many to take from the end of Branch, of those whose message matches Message.
	Commits int
	Message string
	Branch  string
}

// Load reads a manifest.
func Load(file string) (*Manifest, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the manifest: %w; name a TOML file", err)
	}
	folder, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	m, err := parse(text, folder)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", file, err)
	}
	return m, nil
}

func parse(text []byte, folder string) (*Manifest, error) {
	document, root, err := tomlplace.Read(text)
	if err != nil {
		return nil, err
	}
	m, defaults, tables := &Manifest{}, map[string]any{}, []any{}
	for _, key := range root.Keys() {
		var fits bool
		switch key {
		case "title":
			m.Title, fits = document[key].(string)
		case "defaults":
			defaults, fits = document[key].(map[string]any)
		case "repository":
			tables, fits = document[key].([]any)
		default:
			const advice = "put it in a [[repository]] table, or in [defaults]"
			hint := nearest.Hint(key, slices.Sorted(maps.Keys(sections)), advice)
			return nil, root.At(key).Errorf("there is no top-level key %q%s", key, hint)
		}
		if !fits {
			return nil, root.At(key).Errorf("%s has the wrong form; write it as %s", key, sections[key])
		}
	}
	shared := draft{folder: folder}
	if err := shared.read(defaults, root.At("defaults"), true); err != nil {
		return nil, err
	}
	if len(tables) == 0 {
		return nil, root.At("repository").Errorf("the manifest names no repository; " +
			"add a [[repository]] table with a url and pairs")
	}
	for i, value := range tables {
		d, at := shared, root.At("repository").Item(i)
		table, fits := value.(map[string]any)
		if !fits {
			return nil, at.Errorf("a repository has the wrong form; write it as %s", sections["repository"])
		}
		if err := cmp.Or(d.read(table, at, false), d.check(at)); err != nil {
			return nil, err
		}
		m.add(d.finish())
	}
	return m, nil
}

// sections says how each top-level key is written.
var sections = map[string]string{
	"title":      `title = "..."`,
	"defaults":   "a [defaults] table",
	"repository": "[[repository]] tables",
}

// add numbers a name that is taken by another source or other options, so that no two rows of a report look alike.
func (m *Manifest) add(r Repository) {
	clashes := func(other Repository) bool {
		return other.Name == r.Name && (other.Source != r.Source || !reflect.DeepEqual(other.Options, r.Options))
	}
	for name, n := r.Name, 2; slices.ContainsFunc(m.Repositories, clashes); n++ {
		r.Name = fmt.Sprintf("%s (%d)", name, n)
	}
	m.Repositories = append(m.Repositories, r)
}

// draft is a repository whose keys are being read.
type draft struct {
	Repository
	folder   string       // of the manifest
	overlays [3][]Overlay // for both revisions, the old and the new
}

func (d *draft) read(table map[string]any, at *tomlplace.Place, isDefaults bool) error {
	for _, name := range at.Keys() {
		k, known := keys[name]
		here := at.At(name)
		if !known {
			all := slices.Sorted(maps.Keys(keys))
			hint := nearest.Hint(name, all, "the keys are "+strings.Join(all, ", "))
			return here.Errorf("there is no key %q%s", name, hint)
		}
		if isDefaults && !k.shared {
			return here.Errorf("%s cannot have a default; put it in a [[repository]] table", name)
		}
		if err := k.set(d, table[name]); err != nil {
			if part, ok := errors.AsType[inPart](err); ok {
				here = part.within(here)
			}
			return here.Errorf("%s: %w; it takes %s", name, err, k.wants)
		}
	}
	return nil
}

// check tests that the keys of one table go together.
func (d *draft) check(at *tomlplace.Place) error {
	among := func(names ...string) []string {
		return slices.DeleteFunc(at.Keys(), func(name string) bool { return !slices.Contains(names, name) })
	}
	switch sources := among("url", "package", "folder"); {
	case len(sources) == 0:
		return at.Errorf("this repository has no source; give it a url, a package or a folder")
	case len(sources) > 1:
		return at.At(sources[1]).Errorf("this repository has both %s and %s; keep one", sources[0], sources[1])
	case len(among("pairs", "tags", "releases", "commits", "message")) == 0:
		return at.Errorf("this repository has nothing to compare; give it pairs, tags, commits, message or releases")
	}
	for _, name := range at.Keys() {
		if needs := keys[name].needs; needs != nil && len(among(needs...)) == 0 {
			return at.At(name).Errorf("%s goes only with %s; add that, or remove it", name, strings.Join(needs, " or "))
		}
	}
	return nil
}

func (d *draft) finish() Repository {
	d.Options.Overlays = slices.Concat(d.overlays[:]...)
	d.Limit = cmp.Or(d.Limit, DefaultLimit)
	d.FetchLimit = cmp.Or(d.FetchLimit, d.Limit)
	if remote, isRemote := RemotePath(d.Source.URL); isRemote {
		d.Name = cmp.Or(d.Name, remote)
	}
	d.Name = cmp.Or(d.Name, strings.TrimSuffix(path.Base(strings.TrimSuffix(d.Source.String(), "/.git")), ".git"))
	return d.Repository
}
