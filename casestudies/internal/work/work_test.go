package work

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/casestudies/internal/manifest"
	"asbefore/internal/result"
)

func TestVersionsSortAsPythonSortsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, want := range [][]string{
		strings.Fields("0.9 1.0.dev1 1.0a1 1.0a2 1.0b1 1.0rc1 1.0rc10 1.0 1.0.post1 1.0.1 1.9 1.10 2 10.0"),
		strings.Fields("v1.2.0-beta.2 v1.2.0-rc.1 v1.2.0 v1.10.0"),
		strings.Fields("boto3-1.9 boto3-1.10 boto3-2.0"),
	} {
		got := slices.Clone(want)
		random.Shuffle(len(got), func(i, j int) { got[i], got[j] = got[j], got[i] })
		if slices.SortFunc(got, compareVersions); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAStepIsNamedByTheFirstNumberThatDiffers(t *testing.T) {
	for _, line := range []string{
		"1.9 2.0 major", "v1.9.3 v1.10 minor", "1.0 1.0.1 patch", "1.0rc1 1.0 other", "main~1 main other",
		"1.0 0123456 commit",
	} {
		words := strings.Fields(line)
		pair := Pair{
			Old: result.Revision{Revision: words[0]}, New: result.Revision{Revision: words[1], Commit: "0123456789"},
		}
		if got := pair.Step(); got != words[2] {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestTheCacheKeepsOnlyWhatWasFilledWhole(t *testing.T) {
	m, fills := &Machine{Cache: t.TempDir()}, []string{}
	fill := func(m *Machine, id string, then error) (string, error) {
		return m.cached(t.Context(), "kind", id, func(folder string) error {
			fills = append(fills, folder)
			return errors.Join(os.Mkdir(folder, 0o777), then)
		})
	}
	if _, err := fill(m, "a", context.Canceled); err == nil || exists(fills[0]) {
		t.Errorf("an interrupted attempt gave %v, or was left", err)
	}
	left := filepath.Join(m.Cache, "kind", "a", "killed")
	if err := os.MkdirAll(left, 0o777); err != nil {
		t.Fatal(err)
	}
	first, _ := fill(m, "a", nil)
	again, _ := fill(&Machine{Cache: m.Cache}, "a", nil)
	if !exists(first) || again != first || len(fills) != 2 || fills[0] == fills[1] || exists(left) {
		t.Errorf("got %q and %q, after filling %q", first, again, fills)
	}
	refused := errors.New("refused")
	_, _ = fill(m, "b", refused)
	if _, err := fill(m, "b", nil); !errors.Is(err, refused) {
		t.Errorf("the next pair should get the same failure, not %v", err)
	}
	if _, err := fill(&Machine{Cache: m.Cache}, "b", nil); err != nil {
		t.Errorf("the next run should try again: %v", err)
	}
}

func TestADiskWithTooLittleRoomIsFull(t *testing.T) {
	m := &Machine{Cache: t.TempDir()}
	if err := m.checkDisks(1); err != nil {
		t.Error(err)
	}
	if err := m.checkDisks(1 << 63); err == nil || !strings.Contains(err.Error(), "is full") {
		t.Errorf("got %v", err)
	}
}

func TestAnOverlayIsWrittenOutWithItsSidecars(t *testing.T) {
	m := &Machine{Cache: t.TempDir()}
	for _, lemmas := range []string{"// first", "// edited"} {
		file, err := m.overlay(t.Context(),
			manifest.Overlay{Name: "o.toml", Files: map[string]string{"o.toml": "# none", "o.proofs.dfy": lemmas}})
		got, _ := os.ReadFile(strings.TrimSuffix(file, ".toml") + ".proofs.dfy")
		if err != nil || !exists(file) || string(got) != lemmas {
			t.Errorf("got %q beside %s, %v", got, file, err)
		}
	}
}

func TestAChildsFailureIsOneLine(t *testing.T) {
	for script, want := range map[string]string{
		"echo warning >&2; echo 'fatal: no way' >&2; echo advice >&2; exit 1": "no way",
		"exit 7":     "sh ended with exit status 7",
		"kill -9 $$": "sh was ended by a signal: killed",
	} {
		if _, err := run(t.Context(), nil, "sh", "-c", script); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
	ctx, cancel := limited(t.Context(), "sleeping", 50*time.Millisecond)
	defer cancel()
	_, err := run(ctx, nil, "sh", "-c", "sleep 1000; sleep 1000")
	if err == nil || err.Error() != "sleeping took longer than its limit of 50ms" {
		t.Errorf("got %v", err)
	}
}
