package contract

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

var mutants = flag.Int("mutants", 12, "how many damaged copies of each archive to read")

var (
	pieces    = regexp.MustCompile(`\w+|\s|.`)
	intruders = strings.Split("( ) [ ] { } [[ ]] , : :: = ==> <==> ' \" \"\"\" \\ # #@ @ * ** . - 0 é \x00 \xff \t \n"+
		" \r lambda forall old( raised( ghost( None true nth", " ")
)

// damaged drops, swaps, repeats or adds a few pieces of a text.
func damaged(r *rand.Rand, text string) string {
	parts := pieces.FindAllString(text, -1)
	if r.IntN(4) == 0 {
		parts = strings.SplitAfter(text, "\n")
	}
	for n := 1 + r.IntN(2); n > 0 && len(parts) > 1; n-- {
		switch at, other := r.IntN(len(parts)), r.IntN(len(parts)); r.IntN(5) {
		case 0:
			parts = slices.Delete(parts, at, min(at+1+r.IntN(3), len(parts)))
		case 1:
			parts[at], parts[other] = parts[other], parts[at]
		case 2:
			parts[at] = parts[other]
		default:
			parts = slices.Insert(parts, at, intruders[r.IntN(len(intruders))])
		}
	}
	return strings.Join(parts, "")
}

// TestDamagedFilesGiveAContractOrAPlace damages one file of a project at a time: source, overlay or JSON.
func TestDamagedFilesGiveAContractOrAPlace(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	refused := 0
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		folder := t.TempDir()
		for seed := range *mutants {
			r, files := rand.New(rand.NewPCG(uint64(seed), 1)), slices.Clone(archive.Files[:len(archive.Files)-1])
			victim := &files[r.IntN(len(files))]
			victim.Data = []byte(damaged(r, string(victim.Data)))
			for _, p := range problemsOf(t, folder, files) {
				refused++
				at := slices.IndexFunc(files, func(f txtar.File) bool {
					return f.Name == strings.TrimPrefix(p.Pos.Path, folder+"/")
				})
				if at < 0 || p.Pos.Line < 1 || p.Pos.Col < 1 ||
					p.Pos.Line > 1+len(regexp.MustCompile("[\r\n]").FindAll(files[at].Data, -1)) ||
					strings.Contains(p.Message, "\n") {
					t.Fatalf("%s, seed %d: misplaced: %q\n%s", name, seed, p, victim.Data)
				}
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}

func problemsOf(t *testing.T, folder string, files []txtar.File) (all Malformed) {
	inside, options := fstest.MapFS{}, Options{Candidates: true}
	for _, f := range files {
		name := filepath.Join(folder, f.Name)
		switch {
		case !strings.HasPrefix(f.Name, "given/"):
			inside[f.Name] = &fstest.MapFile{Data: f.Data}
		case errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, f.Data, 0o600)) != nil:
			t.Fatal("cannot write", name)
		case filepath.Ext(name) == ".toml":
			options.Overlays = append(options.Overlays, name)
		case filepath.Ext(name) == ".json":
			options.File = name
		}
	}
	p, err := project.Load(inside, projecttest.Python(t))
	if err != nil {
		t.Fatal(err)
	}
	if r, err := NewReader(p, options); all.note(err) {
		for _, path := range p.Paths() {
			all.note(r.Check(p.Module(path)))
		}
	}
	return all
}
