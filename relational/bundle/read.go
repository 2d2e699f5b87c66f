package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/result"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

// Fault is what is wrong with one file of a bundle.
type Fault struct {
	File string // its path within the bundle
	Why  string
}

func (f *Fault) Error() string { return f.File + " " + f.Why }

// Faultf returns a Fault.
func Faultf(file, format string, args ...any) error {
	return &Fault{file, fmt.Sprintf(format, args...)}
}

// Find returns the folders of the bundles at or below a path, which may also name a manifest.
func Find(place string) (folders []string, _ error) {
	if filepath.Base(place) == ManifestFile {
		place = filepath.Dir(place)
	}
	if info, err := os.Stat(place); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is neither a folder nor a %s", place, ManifestFile)
	}
	err := fs.WalkDir(os.DirFS(place), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("in %s: %w", place, err)
		}
		folder := filepath.Join(place, name)
		hasBundlesName := strings.HasSuffix(folder, suffix) && entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0
		isBundle := hasBundlesName || entry.IsDir() && exists(filepath.Join(folder, ManifestFile))
		if isBundle {
			folders = append(folders, folder)
		}
		isDraft := name != "." && strings.HasPrefix(entry.Name(), ".draft-")
		if entry.IsDir() && (isBundle || isDraft) {
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && len(folders) == 0 {
		err = fmt.Errorf("there is no %s in or below %s", ManifestFile, place)
	}
	return folders, err
}

// Read returns the bundle in a folder, if its files are whole. The error is a Fault.
// Once the manifest has been read, the bundle is returned even beside an error.
func Read(folder string) (*Bundle, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, Faultf(".", "cannot be read: %v", errors.Unwrap(err))
	}
	defer root.Close()
	b := &Bundle{}
	if b.Files, err = readAll(root.FS()); err != nil {
		return nil, err
	}
	if err := b.readManifest(); err != nil {
		return nil, err
	}
	if err := cmp.Or(b.checkSums(), b.checkManifest()); err != nil {
		return b, err
	}
	for i, described := range b.Products {
		name := ProductFile(i)
		read, err := product.Decode([]byte(b.Files[name]))
		if err != nil {
			return b, Faultf(name, "is not a product: %v", err)
		}
		b.Goals = append(b.Goals, backend.Goal{Title: described.Title, Product: read})
	}
	return b, nil
}

func readAll(folder fs.FS) (map[string]string, error) {
	files := map[string]string{}
	return files, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		switch {
		case err != nil:
		case entry.IsDir():
			return nil
		case !entry.Type().IsRegular():
			return Faultf(name, "is not a plain file")
		default:
			data, err = fs.ReadFile(folder, name)
		}
		if err != nil {
			return Faultf(name, "cannot be read: %v", errors.Unwrap(err))
		}
		files[name] = string(data)
		return nil
	})
}

// need fails unless the bundle has these files.
func (b *Bundle) need(names ...string) error {
	for _, name := range names {
		if _, ok := b.Files[name]; !ok {
			return Faultf(name, "is missing")
		}
	}
	return nil
}

func (b *Bundle) readManifest() error {
	if err := b.need(ManifestFile); err != nil {
		return err
	}
	err := json.Unmarshal([]byte(b.Files[ManifestFile]), &b.Manifest)
	if b.Format > Format {
		const message = "has format %d, and this asbefore reads format %d; use a newer one"
		return Faultf(ManifestFile, message, b.Format, Format)
	}
	if err != nil {
		return Faultf(ManifestFile, "is empty, cut short or edited: %v", err)
	}
	return nil
}

var sumLine = regexp.MustCompile(`^([0-9a-f]{64})  ([^\r\n]+)\n$`)

func (b *Bundle) checkSums() error {
	if err := b.need(sumsFile); err != nil {
		return err
	}
	listed := map[string]bool{sumsFile: true}
	for line := range strings.Lines(b.Files[sumsFile]) {
		match := sumLine.FindStringSubmatch(line)
		if match == nil {
			return Faultf(sumsFile, "is cut short or edited: %.80q is not a hash, a name and a line feed", line)
		}
		name := match[2]
		if err := b.need(name); err != nil {
			return err
		}
		listed[name] = true
		if fmt.Sprintf("%x", sha256.Sum256([]byte(b.Files[name]))) != match[1] {
			return Faultf(name, "does not have the hash that %s gives: one of them was edited or cut short", sumsFile)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		if listed[name] {
			continue
		}
		delete(b.Files, name)
		if !strings.HasPrefix(filepath.Base(name), ".") { // file managers leave hidden files, such as .DS_Store
			return Faultf(sumsFile, "does not list %s: it was cut short, or that file was added", name)
		}
	}
	return nil
}

var commitHash = regexp.MustCompile(`^([0-9a-f]{40,64})?$`)

func (b *Bundle) checkManifest() error {
	given := b.Given
	outside := func(selector string) bool { return !filepath.IsLocal(selector) }
	switch {
	case b.Format != Format || b.Command != Compare && b.Command != result.Verify:
		return Faultf(ManifestFile, "is not the manifest of a bundle")
	case len(b.Products) == 0 || len(b.Proof.Backends) == 0 || len(b.Sources) == 0:
		return Faultf(ManifestFile, "lists no product, no back end or no source")
	case slices.ContainsFunc(b.Proof.Backends, func(name string) bool { return !slices.Contains(backend.Names, name) }):
		return Faultf(ManifestFile, "names a back end that this asbefore lacks, among %q", b.Proof.Backends)
	case outside(b.Path) || outside(b.ID()) || slices.ContainsFunc(given.Selected, outside):
		return Faultf(ManifestFile, "names a file outside the project")
	case !commitHash.MatchString(b.Old.Commit) || !commitHash.MatchString(b.New.Commit):
		return Faultf(ManifestFile, "names a commit by something other than its hash")
	}
	names := slices.Concat(b.Sources, given.Overlays, given.OldOverlays, given.NewOverlays)
	if given.Contract != "" {
		names = append(names, given.Contract)
	}
	for i, described := range b.Products {
		names = append(names, ProductFile(i))
		for _, check := range described.Checks {
			names = append(names, check.Files...)
		}
	}
	if _, ok := b.Files[ProductFile(len(b.Products))]; ok {
		return Faultf(ManifestFile, "leaves out %s", ProductFile(len(b.Products)))
	}
	return b.need(names...)
}

// Printed fails unless the bundle's files for a back end are just what that back end prints for its products.
func (b *Bundle) Printed(by backend.Backend) error {
	for i, goal := range b.Goals {
		if goal.Beyond(by) != "" {
			continue
		}
		files := by.Print(goal).Files
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if b.Files[ofProduct(i, name)] != files[name] {
				const message = "does not hold the obligations of %s: one of them was edited"
				return Faultf(ofProduct(i, name), message, ProductFile(i))
			}
		}
	}
	return nil
}

// IsOwn reports whether this version of asbefore wrote the bundle. Another may print a product in other words.
func (b *Bundle) IsOwn() bool { return b.Writer == result.Version() }
