package history

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An archive is held in memory, and refused if it expands to more than this.
const (
	maxArchiveBytes   = 512 << 20
	maxArchiveEntries = 100_000 // files and folders
)

var archiveSuffixes = []string{".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst"}

func isArchive(name string) bool { return slices.Contains(archiveSuffixes, suffix(name)) }

func suffix(name string) string { return strings.ToLower(path.Ext(name)) }

// refusal is the reason for which an archive is not used, though it may be readable.
type refusal string

func (r refusal) Error() string { return string(r) }

var (
	errTooLarge = refusal(fmt.Sprintf("it expands past the limit of %d MiB; %s", maxArchiveBytes>>20, unpackIt))
	errTooMany  = refusal(
		fmt.Sprintf("it expands past the limit of %d files and folders; %s", maxArchiveEntries, unpackIt))
)

const unpackIt = "unpack it yourself, and compare the folders"

// unpacker collects an archive's entries. Nothing is written to disk.
type unpacker struct {
	files   listing
	folders map[string]bool
	links   map[string]string // to their targets, from the archive's root
	bytes   uint64
	entries int
}

// readArchive lists the files of a zip or tar archive.
func readArchive(name string) (listing, error) {
	u := &unpacker{files: listing{}, folders: map[string]bool{".": true}, links: map[string]string{}}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check its permissions", name, errors.Unwrap(err))
	}
	defer file.Close()
	err = u.read(file)
	if err == nil {
		err = u.finish()
	}
	if reason, refused := errors.AsType[refusal](err); refused {
		return nil, fmt.Errorf("%s is refused: %w", name, reason)
	} else if err != nil {
		return nil, fmt.Errorf("%s is damaged, or is not the archive that its name says: %w; "+
			"download or build it again", name, err)
	}
	return u.files, nil
}

func (u *unpacker) read(file *os.File) error {
	switch suffix(file.Name()) {
	case ".whl", ".zip":
		return u.readZip(file)
	case ".tar":
		return u.readTar(file)
	case ".bz2":
		return u.readTar(bzip2.NewReader(file))
	case ".gz", ".tgz":
		stream, err := gzip.NewReader(file)
		if err != nil {
			return err
		}
		return u.readTar(stream)
	}
	return refusal("only gzip and bzip2 compression are read; " + unpackIt)
}

func (u *unpacker) readZip(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		// The reader fails if a member is longer than it claims.
		if err := u.charge(member.UncompressedSize64); err != nil {
			return err
		}
		content, err := readMember(member)
		if err != nil {
			return err
		}
		if err := u.add(member.Name, member.Mode(), content); err != nil {
			return err
		}
	}
	return nil
}

func readMember(member *zip.File) ([]byte, error) {
	stream, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return io.ReadAll(stream)
}

func (u *unpacker) readTar(stream io.Reader) error {
	// Headers count too, and so does what follows the last entry.
	bounded := &io.LimitedReader{R: stream, N: maxArchiveBytes + 1}
	err := u.readEntries(tar.NewReader(bounded))
	if err == nil {
		_, err = io.Copy(io.Discard, bounded) // the checksum is at the end
	}
	if bounded.N == 0 {
		return errTooLarge
	}
	return err
}

func (u *unpacker) readEntries(archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := u.charge(uint64(max(header.Size, 0))); err != nil {
			return err
		}
		content, err := io.ReadAll(archive)
		switch {
		case err != nil, header.Typeflag == tar.TypeXGlobalHeader:
		case header.Typeflag == tar.TypeLink:
			err = u.link(header.Name, ".", header.Linkname)
		case header.Typeflag == tar.TypeSymlink:
			err = u.add(header.Name, fs.ModeSymlink, []byte(header.Linkname))
		default:
			err = u.add(header.Name, header.FileInfo().Mode(), content)
		}
		if err != nil {
			return err
		}
	}
}

// charge counts one entry against the limits.
func (u *unpacker) charge(size uint64) error {
	if size > maxArchiveBytes-u.bytes {
		return errTooLarge
	}
	u.bytes += size
	u.entries++
	if u.entries > maxArchiveEntries {
		return errTooMany
	}
	return nil
}

var absolute = regexp.MustCompile(`^(/|[A-Za-z]:)`)

// inside returns the path that a name has from a folder of the archive, and whether that is still in the archive.
// Some Windows tools separate with backslashes.
func inside(folder, name string) (string, bool) {
	name = strings.ReplaceAll(name, `\`, "/")
	full := path.Join(folder, name)
	return full, !absolute.MatchString(name) && !strings.HasPrefix(full+"/", "../")
}

// place checks an entry's name, and notes the folders around it.
func (u *unpacker) place(written string) (string, error) {
	name, ok := inside(".", written)
	if !ok {
		return "", refusal(fmt.Sprintf("its entry %q lies outside the archive's folder; do not install it", written))
	}
	for folder := path.Dir(name); !u.folders[folder]; folder = path.Dir(folder) {
		u.folders[folder] = true
		if len(u.folders)+len(u.files) > maxArchiveEntries {
			return "", errTooMany
		}
	}
	return name, nil
}

func (u *unpacker) add(written string, mode fs.FileMode, content []byte) error {
	name, err := u.place(written)
	switch {
	case err != nil:
		return err
	case mode&fs.ModeSymlink != 0:
		return u.link(written, path.Dir(name), string(content))
	case mode.IsRegular() && name != "." && !strings.HasSuffix(written, `\`):
		read := func() ([]byte, error) { return bytes.Clone(content), nil }
		u.files[name] = entry{mode: 0o644 | mode&0o111, read: read}
	}
	return nil
}

func (u *unpacker) link(written, from, target string) error {
	name, err := u.place(written)
	if err != nil {
		return err
	}
	full, ok := inside(from, target)
	if !ok {
		return refusal(fmt.Sprintf("its link %q leads outside the archive's folder, to %q; do not install it", written,
			target))
	}
	u.links[name] = full
	return nil
}

// finish replaces each link to a file by the file. Links to folders are left out, since they can multiply without end.
func (u *unpacker) finish() error {
	for name, target := range u.links {
		for depth := 0; depth < maxLinkDepth && u.links[target] != ""; depth++ {
			target = u.links[target]
		}
		if file, found := u.files[target]; found && u.links[target] == "" {
			content, _ := file.read() // it is in memory
			if err := u.charge(uint64(len(content))); err != nil {
				return err
			}
			u.files[name] = file
		}
	}
	for name := range u.folders {
		if _, isFile := u.files[name]; isFile || u.links[name] != "" {
			return refusal("one of its folders is also a file or a link; download or build it again")
		}
	}
	return nil
}
