package upgrades

import (
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/history/runner"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// inventory is what one environment has beside its Python, and beside the project.
//
// A file is named from the import path, with these exceptions. One that lies outside it, such as a program, starts with
// outside. One of a distribution's metadata is in NAME.dist-info, with no version. One that an earlier entry of the
// path may hide starts with a number and a NUL.
type inventory struct {
	files         files
	distributions map[string]*distribution
	owners        map[string]string   // from a file that a RECORD lists to its distribution
	byTop         map[string][]string // from a top-level name to the names of its files
	providers     map[string][]string // from a top-level name to the distributions that have it
}

type distribution struct {
	version  string
	requires []string // but for its extras
	tops     []string
}

const (
	outside = "../"
	// importPath holds a name for each folder of the project that only the environment puts on the import path.
	importPath = "sys.path"
)

var (
	compiled       = regexp.MustCompile(`\.(so(\.\d+\w?)*|dylib|pyd|dll|pyc)$`)
	metadataFolder = regexp.MustCompile(`^([^-/]+)(-[^/]*)?\.(dist|egg)-info$`)
	editableFinder = regexp.MustCompile(`^__editable___\w+_finder\.py$`)
	separators     = regexp.MustCompile(`[-_.]+`)
	requirement    = regexp.MustCompile(`(?m)^Requires-Dist: *([\w.-]+)(.*)`)
	versionField   = regexp.MustCompile(`(?m)^Version: *(\S+)`)
	// installersNotes say who installed a distribution, and from where.
	installersNotes = pyast.Names("RECORD INSTALLER REQUESTED direct_url.json uv_cache.json uv_build.json")
)

func normalized(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

func plainName(name string) string { return name[strings.IndexByte(name, 0)+1:] }

func isMetadata(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return metadataFolder.MatchString(first)
}

func runsOnStart(name string) bool {
	top := topOf(name)
	return path.Ext(name) == ".pth" && !strings.Contains(name, "/") || top == "sitecustomize" ||
		top == "usercustomize" || strings.HasPrefix(name, importPath+"/")
}

// topOf returns the top-level name under which a file is imported, or in whose package it lies, or "".
func topOf(name string) string {
	name = plainName(name)
	top, _, inFolder := strings.Cut(name, "/")
	if !inFolder && (path.Ext(top) == ".py" || compiled.MatchString(top)) {
		top, _, _ = strings.Cut(top, ".")
	} else if !inFolder {
		return ""
	}
	if !pytoken.IsName(top) {
		return ""
	}
	return top
}

// moduleOf returns the dotted name of a Python file, or "".
func moduleOf(name string) string {
	module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(name, ".py"), "/__init__"), "/", ".")
	if !pytoken.IsDottedName(module) {
		return ""
	}
	return module
}

func takeInventory(side Side, contents runner.Contents) *inventory {
	v := &inventory{
		files: files{}, distributions: map[string]*distribution{}, owners: map[string]string{},
		byTop: map[string][]string{}, providers: map[string][]string{},
	}
	provided := side.Project.Provided()
	earlier := map[string]int{} // how many entries of the path have had each top-level name
	for _, entries := range contents.Entries {
		found, tops := files{}, map[string]bool{}
		for _, entry := range entries {
			v.addEntry(entry, found)
		}
		for name, file := range found {
			top := topOf(name)
			if isHiddenBy(side, provided[top], name) {
				continue
			}
			key, _, _ := strings.Cut(name, "/")
			if top != "" {
				key = top
			}
			if tops[key] = true; earlier[key] > 0 && !strings.HasPrefix(name, outside) {
				name = fmt.Sprint(earlier[key], "\x00", name)
			}
			v.files[name], v.byTop[top] = file, append(v.byTop[top], name)
		}
		for key := range tops {
			earlier[key]++
		}
	}
	for _, own := range slices.Concat(contents.Own, contents.OwnModules) {
		if own != "." && provided[own] == nil && !slices.Contains(side.Project.Roots(), own) {
			v.files[importPath+"/"+own+"/"] = string(filepath.Separator) // any folder will do
		}
	}
	return v
}

// isHiddenBy reports whether the revision takes the place of an installed file, as it does for an installed copy of the
// project. Roots are those in which the revision has the file's top-level name. No revision has what a build compiles.
func isHiddenBy(side Side, roots []string, name string) bool {
	return !compiled.MatchString(name) && slices.ContainsFunc(roots, func(root string) bool {
		top := path.Join(root, topOf(name))
		if text, err := side.Project.Source(top + "/__init__.py"); err == nil && !sharesPath.MatchString(text) {
			return true
		}
		return slices.ContainsFunc([]string{top + ".py", path.Join(root, name)}, func(file string) bool {
			_, err := fs.Stat(side.Project.FS, file)
			return err == nil
		})
	})
}

// sharesPath matches a package that may have modules in other folders than its own.
var sharesPath = regexp.MustCompile(`__path__|submodule_search_locations|declare_namespace`)

func (v *inventory) addEntry(entry runner.Entry, into files) {
	first, rest, _ := strings.Cut(entry.Name, "/")
	switch folder := metadataFolder.FindStringSubmatch(first); {
	case folder != nil:
		name, own := normalized(folder[1]), files{}
		stem := strings.ReplaceAll(name, "-", "_") + ".dist-info"
		own.add(path.Join(stem, rest), entry.Path)
		v.readDistribution(name, own, into)
		for file, at := range own {
			if !installersNotes[strings.TrimPrefix(file, stem+"/")] {
				into[file], v.owners[file] = at, name
			}
		}
	case first == "__pycache__" || editableFinder.MatchString(first):
	case path.Ext(entry.Name) == ".pth" && rest == "":
		if data, err := os.ReadFile(entry.Path); err != nil || codeOfPathFile(data) != "" {
			into[entry.Name] = entry.Path
		}
	default:
		into.add(entry.Name, entry.Path)
	}
}

// readDistribution reads some files of a distribution's metadata, and adds what it installed outside the import path.
func (v *inventory) readDistribution(name string, metadata, into files) {
	texts, site := map[string]string{}, ""
	for file, at := range metadata {
		switch _, base, _ := strings.Cut(file, "/"); base {
		case "RECORD", "METADATA", "PKG-INFO", "entry_points.txt", "top_level.txt", "":
			data, _ := os.ReadFile(at) // what cannot be read differs by itself
			texts[base], site = string(data), filepath.Dir(filepath.Dir(at))
		}
	}
	if v.distributions[name] == nil {
		v.distributions[name] = &distribution{}
	}
	dist := v.distributions[name]
	fields, _, _ := strings.Cut(texts["METADATA"]+texts["PKG-INFO"]+texts[""], "\n\n")
	if found := versionField.FindStringSubmatch(fields); found != nil && dist.version == "" {
		dist.version = found[1]
	}
	for _, found := range requirement.FindAllStringSubmatch(fields, -1) {
		if !strings.Contains(found[2], "extra ") {
			dist.requires = append(dist.requires, normalized(found[1]))
		}
	}
	provide := func(top string) {
		if top != "" && top != "__pycache__" && !slices.Contains(dist.tops, top) {
			dist.tops, v.providers[top] = append(dist.tops, top), append(v.providers[top], name)
		}
	}
	for top := range strings.FieldsSeq(texts["top_level.txt"]) {
		provide(top)
	}
	record := csv.NewReader(strings.NewReader(texts["RECORD"]))
	record.FieldsPerRecord, record.LazyQuotes = -1, true
	for row, err := record.Read(); err == nil; row, err = record.Read() {
		file := row[0]
		if strings.HasPrefix(file, outside) {
			file = outside + strings.TrimLeft(file, "./")
			if at := filepath.Join(site, row[0]); !isLauncher(at, texts["entry_points.txt"]) {
				into.add(file, at)
			}
		}
		v.owners[file] = name
		provide(topOf(file))
	}
}

// isLauncher reports whether an installer wrote a file itself: for an entry point, or as bytecode.
func isLauncher(file, entryPoints string) bool {
	base := filepath.Base(file)
	return filepath.Base(filepath.Dir(file)) == "__pycache__" ||
		strings.Contains(strings.ReplaceAll(entryPoints, " ", ""), "\n"+base+"=")
}

// ownerOf returns the distribution of a file, or "" if there is none or it is not known.
func (v *inventory) ownerOf(name string) string {
	if providers := v.providers[topOf(name)]; v.owners[plainName(name)] == "" && len(providers) == 1 {
		return providers[0]
	}
	return v.owners[plainName(name)]
}
