// Census lowers every function of Python's standard library, checks the IR, and counts the failures by cause.
//
//	go run ./tools/census [-python EXE] [-all] [PACKAGE...]
//
// Each top-level module or package is read as a project of its own. The exit status is 1 after a
// panic or malformed IR, or if too few functions lower.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing/fstest"
	"time"

	"asbefore/encode"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
)

const (
	minRate  = 0.97
	examples = 3 // of each cause
	slowest  = 5
)

// tally is what the census has found so far.
type tally struct {
	options  []encode.Options
	total    int
	failures map[string][]string // the functions, by cause
	times    map[string]time.Duration
	bugs     int
}

func main() {
	executable := flag.String("python", "", "the interpreter whose library is lowered")
	all := flag.Bool("all", false, "try every kind of encoding, and not only the first that a proof tries")
	flag.Parse()
	t := &tally{options: []encode.Options{{}}, failures: map[string][]string{}, times: map[string]time.Duration{}}
	if *all {
		t.options = append(t.options, encode.Options{Inline: encode.InlineAll, Cases: true},
			encode.Options{Abstract: encode.AbstractLoops, Messages: true},
			encode.Options{Abstract: encode.AbstractAll, Untyped: true})
	}
	if err := t.run(context.Background(), *executable, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (t *tally) run(ctx context.Context, executable string, names []string) error {
	py, err := python.Start(ctx, executable)
	if err != nil {
		return err
	}
	defer py.Close()
	folder, err := py.Command("-c", "import sysconfig; print(sysconfig.get_path('stdlib'), end='')").Output()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = py.Stdlib
	}
	for _, name := range names {
		files, err := read(os.DirFS(string(folder)), name)
		if err == nil {
			err = t.count(py, files)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return t.report(py)
}

// read returns the sources of a top-level module or package. One that is written in C has none.
func read(library fs.FS, name string) (fstest.MapFS, error) {
	files := fstest.MapFS{}
	err := fs.WalkDir(library, ".", func(path string, entry fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(path, "/")
		wanted := path == "." || strings.TrimSuffix(top, ".py") == name
		switch {
		case err != nil:
		case entry.IsDir() && (!wanted || slices.Contains([]string{"test", "tests", "idle_test"}, entry.Name())):
			err = fs.SkipDir
		case wanted && strings.HasSuffix(path, ".py"):
			files[path] = &fstest.MapFile{}
			files[path].Data, err = fs.ReadFile(library, path)
		}
		return err
	})
	return files, err
}

func (t *tally) count(py *python.Interpreter, files fs.FS) error {
	p, err := project.Load(files, py)
	twin, twinErr := project.Load(files, py)
	if err = cmp.Or(err, twinErr); err != nil {
		return err
	}
	c, err := edits.Compare(p, twin)
	if err != nil {
		return err
	}
	encoder, err := encode.New(py, c)
	if err != nil {
		return err
	}
	for _, path := range p.Paths() {
		if err := p.Module(path).Err; err != nil {
			return err
		}
		for _, callable := range p.Module(path).Callables()[1:] {
			begun := cpuTime()
			if cause := t.lower(encoder, c.PairOf(callable)); cause != "" {
				t.failures[cause] = append(t.failures[cause], callable.String())
			}
			t.total++
			t.times[callable.String()] = cpuTime() - begun
		}
	}
	return nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// lower returns why a function has no sound IR, or "".
func (t *tally) lower(encoder *encode.Encoder, pair *edits.Pair) (cause string) {
	defer func() {
		if failure := recover(); failure != nil {
			cause = fmt.Sprint("PANIC: ", failure)
			t.bugs++
		}
	}()
	for _, options := range t.options {
		options.Alone = true
		encoding, err := encoder.Lower(pair, options)
		if unsupported, ok := errors.AsType[*encode.UnsupportedError](err); ok {
			return unsupported.Construct
		} else if err != nil {
			return err.Error()
		}
		if err := encoding.Old.Func.Check(); err != nil {
			t.bugs++
			return "MALFORMED: " + strings.SplitN(err.Error(), "\n", 2)[0]
		}
		encoding.Old.Func.Cut(encoding.Old.Prefix)
	}
	return ""
}

func (t *tally) report(py *python.Interpreter) error {
	passed := t.total
	for _, cause := range slices.SortedFunc(maps.Keys(t.failures), func(a, b string) int {
		return cmp.Or(len(t.failures[b])-len(t.failures[a]), cmp.Compare(a, b))
	}) {
		names := t.failures[cause]
		passed -= len(names)
		fmt.Printf("%5d  %s\n       %s\n", len(names), cause, strings.Join(names[:min(len(names), examples)], ", "))
	}
	names := slices.SortedFunc(maps.Keys(t.times), func(a, b string) int { return cmp.Compare(t.times[b], t.times[a]) })
	for _, name := range names[:min(len(names), slowest)] {
		fmt.Printf("%4.1fs  %s\n", t.times[name].Seconds(), name)
	}
	rate := float64(passed) / float64(max(t.total, 1))
	fmt.Printf("Python %d.%d: %d of %d functions (%.2f%%) lower and pass the check\n",
		py.Version[0], py.Version[1], passed, t.total, 100*rate)
	if t.bugs > 0 || rate < minRate {
		return fmt.Errorf("wanted %.0f%% and no panic or malformed IR", 100*minRate)
	}
	return nil
}
