package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"asbefore/internal/result"
	"asbefore/internal/wholefile"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

// attributes keeps git from changing line endings, and so the hashes.
const attributes = "* -text\n"

// Write prints the goals for each back end, saves the bundle within a folder, and returns its name there.
// It replaces an earlier bundle of the same callable, and nothing else. A Fault means that a product cannot be saved.
func (b *Bundle) Write(within string, backends []backend.Backend) (string, error) {
	files, err := b.render(backends)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(within, 0o755); err != nil {
		return "", err
	}
	if name := filepath.Join(within, ".gitattributes"); !exists(name) {
		if err := wholefile.Write(name, []byte(attributes)); err != nil {
			return "", err
		}
	}
	return b.folder(), replace(filepath.Join(within, b.folder()), files)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// render returns all the files of the bundle.
func (b *Bundle) render(backends []backend.Backend) (map[string]string, error) {
	m, files := b.Manifest, maps.Clone(b.Files)
	m.Format, m.Writer, m.Products = Format, result.Version(), nil
	for i, goal := range b.Goals {
		saved := goal.Product.Encode()
		readBack, err := product.Decode(saved)
		if err != nil {
			return nil, Faultf(ProductFile(i), "could not be read back: %v", err)
		}
		goal.Product = readBack // so that the files are just what a reader will print
		files[ProductFile(i)] = string(saved)
		described := Product{Title: goal.Title}
		for _, one := range backends {
			if goal.Beyond(one) != "" {
				continue
			}
			evidence := one.Print(goal)
			command := fmt.Sprintf("(cd %d && %s)", i+1, evidence.Command)
			check := Check{Backend: one.Name(), Command: command, Expect: evidence.Expect}
			for _, name := range slices.Sorted(maps.Keys(evidence.Files)) {
				files[ofProduct(i, name)] = evidence.Files[name]
				check.Files = append(check.Files, ofProduct(i, name))
			}
			described.Checks = append(described.Checks, check)
		}
		m.Products = append(m.Products, described)
	}
	var manifest, sums bytes.Buffer
	encoder := json.NewEncoder(&manifest)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(m); err != nil {
		return nil, err
	}
	files[ManifestFile] = manifest.String()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256([]byte(files[name])), name)
	}
	files[sumsFile] = sums.String()
	return files, nil
}

// replace writes a draft and then renames it, so that a failure leaves the earlier folder as it was.
func replace(folder string, files map[string]string) error {
	if exists(folder) && !exists(filepath.Join(folder, ManifestFile)) && !exists(filepath.Join(folder, sumsFile)) {
		return fmt.Errorf("%s is not a bundle, and is left alone", folder)
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), ".draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for name, text := range files {
		name = filepath.Join(draft, "new", name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		//nolint:forbidigo // the folder is put in place only once it is whole
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			return err
		}
	}
	if exists(folder) {
		if err := os.Rename(folder, filepath.Join(draft, "old")); err != nil {
			return err
		}
	}
	if err = os.Rename(filepath.Join(draft, "new"), folder); err != nil {
		_ = os.Rename(filepath.Join(draft, "old"), folder) // there may have been none
	}
	return err
}
