package history

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// pack writes a zip or tar archive, by its name. Contents such as "-> target" make a symbolic link,
// and "=> target" a hard one.
func (f folder) pack(name string, contents files) {
	f.Helper()
	var packed bytes.Buffer
	if strings.HasSuffix(name, ".gz") {
		stream := gzip.NewWriter(&packed)
		archive := tar.NewWriter(stream)
		for _, member := range slices.Sorted(maps.Keys(contents)) {
			text := contents[member]
			header := &tar.Header{Name: member, Mode: 0o644, Size: int64(len(text))}
			if kind, target, found := strings.Cut(text, "> "); found {
				header.Typeflag = map[string]byte{"-": tar.TypeSymlink, "=": tar.TypeLink}[kind]
				header.Linkname, header.Size, text = target, 0, ""
			}
			f.must(archive.WriteHeader(header))
			_, err := archive.Write([]byte(text))
			f.must(err)
		}
		f.must(archive.Close())
		f.must(stream.Close())
	} else {
		archive := zip.NewWriter(&packed)
		for member, text := range contents {
			header := &zip.FileHeader{Name: member}
			if target, found := strings.CutPrefix(text, "-> "); found {
				header.SetMode(fs.ModeSymlink)
				text = target
			}
			w, err := archive.CreateHeader(header)
			f.must(err)
			_, err = w.Write([]byte(text))
			f.must(err)
		}
		f.must(archive.Close())
	}
	f.write(files{name: packed.String()})
}

func TestTwoArchives(t *testing.T) {
	f := newFolder(t)
	t.Chdir(f.path)
	f.pack("p-1.whl", files{"p/__init__.py": "1", "p-1.dist-info/METADATA": "m", "p-1.data/purelib/q.py": "q",
		"p-1.data/scripts/run.py": ""})
	f.pack("p-2.WHL", files{`p\__init__.py`: "2", "p/é.py": "\ufeffé\r\n", "p/": ""})
	pair := mustOpen(t, "", "p-1.whl", "p-2.WHL", "./p/__init__.py::f")
	holds(t, pair.Old.FS, files{"p/__init__.py": "1", "p-1.dist-info/METADATA": "m", "q.py": "q"})
	holds(t, pair.New.FS, files{"p/__init__.py": "2", "p/é.py": "\ufeffé\r\n"})
	if !pair.Archives || !slices.Equal(pair.Selectors, []string{"p/__init__.py::f"}) {
		t.Errorf("got %+v", pair)
	}

	f.pack("p-1.tar.gz", files{"./p-1/a.py": "1", "p-1/b.py": "-> a.py", "p-1/c.py": "=> p-1/b.py", "p-1/loop": "-> .",
		"._p-1": ""})
	f.pack("p-2.zip", files{"p/__init__.py": "2"})
	pair = mustOpen(t, "", "p-1.tar.gz", "p-2.zip")
	holds(t, pair.Old.FS, files{"a.py": "1", "b.py": "1", "c.py": "1"})
	holds(t, pair.New.FS, files{"p/__init__.py": "2"})
}

func TestAWheelAgainstItsSource(t *testing.T) {
	f := newFolder(t)
	t.Chdir(f.path)
	f.pack("p.whl", files{"p/__init__.py": "wheel", "p/a.py": "a"})
	f.pack("p.tar.gz", files{
		"p-1/src/p/__init__.py": "sdist", "p-1/src/extra.py": "x", "p-1/pyproject.toml": "settings",
		"p-1/tests/p/test_a.py": "", "p-1/setup.py": "", "p-1/build/lib/p/__init__.py": "", "p-1/build/lib/p/a.py": "",
	})
	pair := mustOpen(t, "", "p.tar.gz", "p.whl")
	holds(t, pair.Old.FS, files{"src/p/__init__.py": "sdist", "src/extra.py": "x", "pyproject.toml": "settings"})
	holds(t, pair.New.FS, files{"src/p/__init__.py": "wheel", "src/p/a.py": "a", "pyproject.toml": "settings"})
	if len(pair.Notes) != 1 || !strings.HasSuffix(pair.Notes[0], ": build, setup.py, tests") {
		t.Errorf("notes: %q", pair.Notes)
	}

	f.write(files{"tree/p/__init__.py": "tree", "tree/tasks.py": "", "other/q.py": ""})
	for _, tree := range []string{"tree", "tree/p"} {
		pair = mustOpen(t, "", "p.whl", tree)
		holds(t, pair.New.FS, files{"p/__init__.py": "tree"})
		if pair.Archives {
			t.Error("a folder counts as an archive")
		}
	}
	refuses(t, "", "other has none of the modules in p.whl", "p.whl", "other")
	refuses(t, "", "neither an archive nor a folder", "other/q.py", "p.whl")
	refuses(t, "", "cannot read gone.whl", "gone.whl", "p.whl")
}

func TestAnArchiveThatEscapesIsRefused(t *testing.T) {
	f := newFolder(t)
	t.Chdir(f.path)
	for _, archive := range []string{"bad.whl", "bad.tar.gz"} {
		for _, name := range []string{"../a.py", "p/../../a.py", "/a.py", `..\a.py`, `C:\a.py`} {
			f.pack(archive, files{"p/a.py": "", name: ""})
			refuses(t, "", "lies outside the archive's folder", archive, archive)
		}
		for _, link := range []string{"-> ../../a.py", "-> /a.py", "-> ../.."} {
			f.pack(archive, files{"p/a.py": "", "p/b.py": link})
			refuses(t, "", "leads outside the archive's folder", archive, archive)
		}
		for _, content := range []string{"", "-> q"} {
			f.pack(archive, files{"p/a.py": "", "p": content})
			refuses(t, "", "is also a file or a link", archive, archive)
		}
	}
	f.pack("bad.tar.gz", files{"p/a.py": "=> ../a.py"})
	refuses(t, "", "leads outside the archive's folder", "bad.tar.gz", "bad.tar.gz")
	f.pack("good.whl", files{"p/../..a.py": "1"})
	holds(t, mustOpen(t, "", "good.whl", "good.whl").New.FS, files{"..a.py": "1"})
}

func TestAnArchiveThatExpandsTooFarIsRefused(t *testing.T) {
	f := newFolder(t)
	t.Chdir(f.path)
	var zipped, lying, tarred bytes.Buffer
	for packed, size := range map[*bytes.Buffer]uint64{&zipped: maxArchiveBytes + 1, &lying: 1} {
		archive := zip.NewWriter(packed)
		w, err := archive.CreateRaw(&zip.FileHeader{Name: "a.py", UncompressedSize64: size, CompressedSize64: 3})
		f.must(err)
		_, err = w.Write([]byte("abc"))
		f.must(err)
		f.must(archive.Close())
	}
	f.must(tar.NewWriter(&tarred).WriteHeader(&tar.Header{Name: "a.py", Size: maxArchiveBytes + 1}))
	f.write(files{"big.whl": zipped.String(), "lying.whl": lying.String(), "big.tar": tarred.String()})
	refuses(t, "", "past the limit of 512 MiB", "big.whl", "big.whl")
	refuses(t, "", "past the limit of 512 MiB", "big.tar", "big.tar")
	refuses(t, "", "lying.whl is damaged", "lying.whl", "lying.whl")

	deep := files{}
	for letter := 'A'; letter < 'A'+200; letter++ {
		deep["x"+strings.Repeat(string(letter)+"/", 600)+"a.py"] = ""
	}
	f.pack("deep.whl", deep)
	refuses(t, "", "past the limit of 100000 files and folders", "deep.whl", "deep.whl")
}

func TestAnArchiveThatCannotBeReadSaysWhy(t *testing.T) {
	f := newFolder(t)
	t.Chdir(f.path)
	f.pack("p.tar.gz", files{"p-1/a.py": "1"})
	f.pack("data.whl", files{"p/fast.so": ""})
	whole, err := os.ReadFile("p.tar.gz")
	f.must(err)
	f.write(files{"cut.tar.gz": string(whole[:len(whole)-4]), "page.whl": "<html>", "empty.tgz": "", "p.tar.xz": "",
		"p.tar.bz2": "text"})
	for _, name := range []string{"cut.tar.gz", "page.whl", "empty.tgz", "p.tar.bz2"} {
		refuses(t, "", name+" is damaged", "p.tar.gz", name)
	}
	refuses(t, "", "only gzip and bzip2", "p.tar.xz", "p.tar.gz")
	refuses(t, "", "holds no Python source", "data.whl", "p.tar.gz")
}
