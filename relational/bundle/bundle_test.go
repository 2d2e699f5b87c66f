package bundle

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/smt"
)

// saved was written when Format became 1, and is never written again.
const saved = "testdata/format1.bundle"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func copied(t *testing.T) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "copy")
	if err := os.CopyFS(folder, os.DirFS(saved)); err != nil {
		t.Fatal(err)
	}
	return folder
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func faultOf(folder string) string {
	_, err := Read(folder)
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Error()
	}
	return fmt.Sprint("no fault: ", err == nil)
}

func TestABundleOfTheFirstFormatStillHolds(t *testing.T) {
	b, solvers := must(Read(saved)), must(smt.Find(t.Context(), smt.Options{}))
	if b.ID() != "new.py::tally" || b.Domain != "xs: list[int], step: int, report" || len(b.Goals) != 1 {
		t.Errorf("got %+v", b.Manifest)
	}
	outcome := must(solvers.Check(t.Context(), b.Goals, backend.Limits{PerGoal: 5 * time.Minute}))[0]
	if !outcome.Proved {
		t.Error(outcome.Why)
	}
}

func TestDamageToAnyFileFailsWithItsName(t *testing.T) {
	for name, text := range must(Read(saved)).Files {
		lastLine := strings.LastIndex(text[:len(text)-1], "\n") + 1
		for damage, changed := range map[string]string{
			"emptied": "", "cut in half": text[:len(text)/2], "cut at a line": text[:lastLine],
			"edited":           strings.Replace(text, "0", "1", 1),
			"saved with CRLF":  strings.ReplaceAll(text, "\n", "\r\n"),
			"saved with a BOM": "\ufeff" + text, "deleted": "",
		} {
			folder := copied(t)
			if write(t, filepath.Join(folder, name), changed); damage == "deleted" {
				_ = os.Remove(filepath.Join(folder, name))
			}
			if got := faultOf(folder); !strings.Contains(got, name) {
				t.Errorf("with %s %s: %s", name, damage, got)
			}
		}
	}
}

func TestABundleHoldsOnlyItsOwnFiles(t *testing.T) {
	folder := copied(t)
	if write(t, filepath.Join(folder, ".DS_Store"), ""); must(Read(folder)).Name != "tally" {
		t.Error("a hidden file is in the way")
	}
	write(t, filepath.Join(folder, "1", "more.smt2"), "")
	if !strings.Contains(faultOf(folder), "does not list 1/more.smt2") {
		t.Error(faultOf(folder))
	}
	folder = copied(t)
	source, outside := filepath.Join(folder, SourceFile("new", "new.py")), filepath.Join(t.TempDir(), "new.py")
	err := errors.Join(os.Rename(source, outside), os.Symlink(outside, source))
	if err != nil || faultOf(folder) != "sources/new/new.py.txt is not a plain file" {
		t.Error(err, faultOf(folder))
	}
}

func TestNewHashesDoNotExcuseAMalformedFile(t *testing.T) {
	const product = "1/product.json"
	for _, c := range []struct{ name, from, to, want string }{
		{ManifestFile, `"format": 1`, `"format": 2`, "bundle.json has format 2"},
		{ManifestFile, `"format": 1`, `"format": 0`, "not the manifest"},
		{ManifestFile, `"products"`, `"others"`, "lists no product"},
		{ManifestFile, `"backends"`, `"others"`, "no back end"},
		{ManifestFile, "\"smt\"\n", "\"coq\"\n", "a back end that this asbefore lacks"},
		{ManifestFile, `"path": "`, `"path": "../`, "outside the project"},
		{ManifestFile, `"old": {`, `"old": {"commit": "main",`, "other than its hash"},
		{ManifestFile, `"sources": [`, `"given": {"overlays": ["../x.toml"]}, "sources": [`, "../x.toml is missing"},
		{product, `"name":"p0"`, `"name":"p0) (assert false"`, product + " is not a product"},
		{product, `"nodes":[{`, `"nodes":[{"invariant":[1],`, "its first node has an invariant"},
		{product, `"nodes"`, `"others"`, product + " is not a product"},
		{product, `"args":[`, `"args":[9999,`, product + " is not a product"},
	} {
		folder := copied(t)
		files := must(Read(folder)).Files
		changed := strings.Replace(files[c.name], c.from, c.to, 1)
		hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
		write(t, filepath.Join(folder, c.name), changed)
		sums := strings.Replace(files[sumsFile], hash(files[c.name]), hash(changed), 1)
		write(t, filepath.Join(folder, sumsFile), sums)
		if got := faultOf(folder); !strings.Contains(got, c.want) {
			t.Errorf("with %s for %s: %s", c.to, c.from, got)
		}
	}
}

func TestWriteReplacesItsOwnBundleAndNothingElse(t *testing.T) {
	b, within := must(Read(saved)), t.TempDir()
	backends := []backend.Backend{must(smt.Find(t.Context(), smt.Options{}))}
	odd := SourceFile("new", "é/a\\b\n%.py")
	b.Name, b.Sources, b.Files = "Cart.<locals>.größe", []string{odd}, map[string]string{odd: "pass\n"}
	folder := filepath.Join(within, must(b.Write(within, backends)))
	first := must(Read(folder))
	if first.Name != b.Name || first.Files[odd] != "pass\n" || first.Printed(backends[0]) != nil || !first.IsOwn() {
		t.Errorf("read back %+v", first.Manifest)
	}
	write(t, filepath.Join(folder, "1", "stale.dfy"), "")
	if must(b.Write(within, backends)); !maps.Equal(must(Read(folder)).Files, first.Files) {
		t.Error("a second writing differs")
	}
	b.Name = "Cart.<locals>.grüße"
	other := filepath.Join(within, b.folder())
	if err := os.Mkdir(other, 0o755); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(other, "notes.txt"), "mine")
	_, refusal := b.Write(within, backends)
	if refusal == nil || string(must(os.ReadFile(filepath.Join(other, "notes.txt")))) != "mine" {
		t.Errorf("over a folder that is no bundle: %v", refusal)
	}
	if found := must(Find(within)); !slices.Equal(found, slices.Sorted(slices.Values([]string{folder, other}))) {
		t.Errorf("found %q", found)
	}
}
