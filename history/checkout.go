package history

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/go-git/go-git/v5/plumbing"
)

// checkOut gives each file of a commit or of the working tree the content that a fresh checkout of it would have.
// Git may call a file clean though its bytes differ from that, as when it was saved with other line ends.
// Contents are converted only when they are read.
func (r *repository) checkOut(files listing) {
	attributes := r.attributesOf(files)
	for name, file := range files {
		if !file.isGiven() || !file.mode.IsRegular() {
			continue
		}
		found := attributes.of(name)
		driver := "filter." + found["filter"]
		smudge := cmp.Or(r.config.get(driver+".process"), r.config.get(driver+".smudge"), "cat")
		switch {
		case found["filter"] == "lfs":
			files[name] = r.fromLFS(file)
		case smudge != "cat":
			why := "a checkout passes it through the filter " + found["filter"] + ", which is not run"
			files[name] = file.lacking(why)
		default:
			files[name] = r.converted(name, file, conversionOf(found, r.config))
		}
	}
}

func (r *repository) converted(name string, file entry, c conversion) entry {
	if c.encoding != "" && c.codec() == nil {
		return file.lacking("its working-tree-encoding, " + c.encoding + ", is not known")
	}
	read := file.read
	if file.disk != "" {
		read = r.asStored(name, file, c)
	}
	file.read = func() ([]byte, error) {
		content, err := read()
		return c.checkedOut(content), err
	}
	if c.changesCheckout() && file.hash != "" {
		file.hash += fmt.Sprint(c)
	}
	return file
}

// asStored returns a reader of a file on disk that gives the staged content if it is clean, and otherwise what
// `git add` would store.
func (r *repository) asStored(name string, file entry, c conversion) func() ([]byte, error) {
	return func() ([]byte, error) {
		content, err := file.read()
		hasNothingToConvert := file.hash == "" && c == (conversion{})
		if err != nil || hasNothingToConvert || blobHash(content) == file.staged {
			return content, err
		}
		staged, err := r.blob(name, file.mode, file.staged).read()
		if err == nil && (file.hash != "" || bytes.Equal(c.checkedOut(staged), content)) {
			return staged, nil
		}
		return c.stored(content, staged), nil // a new file has nothing staged
	}
}

func blobHash(content []byte) plumbing.Hash {
	return plumbing.ComputeHash(plumbing.BlobObject, content)
}

// maxPointerBytes is the bound that Git LFS sets for the file that stands for an object.
const maxPointerBytes = 1024

var lfsPointer = regexp.MustCompile(
	`^version https://\S+\r?\n((?:ext-.*\n)*)oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$`)

// fromLFS replaces a pointer by its object. On disk there is a pointer if the object was not checked out.
func (r *repository) fromLFS(file entry) entry {
	read := file.read
	if file.disk != "" && sizeOf(file.disk) > maxPointerBytes {
		read = func() ([]byte, error) { return nil, nil }
	}
	content, _ := read() // one that cannot be read says so when it is needed
	pointer := lfsPointer.FindStringSubmatch(string(content))
	if pointer == nil {
		if isUnmodified := file.disk != "" && file.hash != ""; isUnmodified { // so the index names its object
			staged, _ := r.objects.content(file.staged)
			if pointer := lfsPointer.FindStringSubmatch(string(staged)); pointer != nil {
				file.hash = "sha256:" + pointer[2]
			}
		}
		return file
	}
	extensions, id, size := pointer[1], pointer[2], pointer[3]
	file.hash = "sha256:" + id
	if extensions != "" {
		return file.lacking("a checkout passes it through an extension of Git LFS, which is not run")
	}
	stores := []string{from(r.common, cmp.Or(r.config.get("lfs.storage"), "lfs"))}
	for _, alternate := range r.objects.folders[1:] {
		stores = append(stores, filepath.Join(filepath.Dir(alternate), "lfs"))
	}
	for _, store := range stores {
		if object := filepath.Join(store, "objects", id[:2], id[2:4], id); fmt.Sprint(sizeOf(object)) == size {
			file.read = func() ([]byte, error) { return os.ReadFile(object) }
			return file
		}
	}
	return file.lacking("Git LFS has not fetched its content; run `git lfs fetch --all`")
}

// sizeOf returns -1 if there is no such file.
func sizeOf(file string) int64 {
	info, err := os.Stat(file)
	if err != nil {
		return -1
	}
	return info.Size()
}
