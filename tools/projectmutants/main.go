// Projectmutants looks for changes to a whole project that asbefore lets through. It mutates the imports, classes,
// constants, decorators, annotations, docstrings, modules, data and code of small projects. A mutant is confirmed if
// the project's driver prints something else for it, twice over. No such mutant may get the status 0 from compare.
//
//	go run ./tools/projectmutants [-asbefore EXE] [-backend NAME] [-count N] [-seed N] [-jobs N] PATH...
//
// A project is a *.txtar file. Its driver.py, which is not compared, uses the rest as a user would, and within the
// assumptions of a proof: it reads no private name, no exception's message, no __module__, no list of a module's or a
// class's names, and no name that a module imports only for itself. A PATH is a project, or a folder of them.
// The exit status is 1 if compare passed a confirmed mutant or could not judge it, or if too few were confirmed.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// campaign is one run, and what it has counted.
type campaign struct {
	judge
	count, jobs int
	seed        uint64
	log         io.Writer

	mu     sync.Mutex
	total  tally
	byKind map[string]*tally
}

type tally struct{ made, tried, confirmed, faults int }

func main() {
	c := campaign{log: os.Stdout}
	flag.StringVar(&c.asbefore, "asbefore", "./asbefore", "the program to test")
	flag.StringVar(&c.backend, "backend", "smt", "its --backend")
	flag.IntVar(&c.count, "count", 1000, "how many confirmed mutants to judge")
	flag.Uint64Var(&c.seed, "seed", 1, "chooses the mutants")
	flag.IntVar(&c.jobs, "jobs", runtime.GOMAXPROCS(0), "how many run at once")
	flag.Parse()
	if c.jobs < 1 || flag.NArg() == 0 {
		log.Fatal("name some projects, and keep -jobs above zero")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := c.run(ctx, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (c *campaign) run(ctx context.Context, paths []string) error {
	mutants, err := readMutants(ctx, paths, c.jobs)
	if err != nil {
		return err
	}
	c.byKind = map[string]*tally{}
	for _, m := range mutants {
		c.record(m, func(t *tally) { t.made++ })
	}
	// A batch never holds more than are still wanted, so which mutants are judged does not depend on the jobs.
	for left := interleave(mutants, c.seed); len(left) > 0 && c.total.confirmed < c.count; {
		batch := left[:min(len(left), c.count-c.total.confirmed, 100)]
		left = left[len(batch):]
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(c.jobs)
		for _, m := range batch {
			group.Go(func() error { return c.try(ctx, m) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		if len(batch) == 100 {
			fmt.Fprintln(c.log, "so far:", c.total)
		}
	}
	return c.conclude()
}

// interleave shuffles the mutants of each kind, and takes the kinds in turn, so that a short run has some of each.
func interleave(mutants []mutant, seed uint64) (order []mutant) {
	random := rand.New(rand.NewPCG(seed, 0))
	taken := map[string]int{}
	var rounds [][]mutant
	for _, i := range random.Perm(len(mutants)) {
		round := taken[mutants[i].Kind]
		taken[mutants[i].Kind]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], mutants[i])
	}
	return slices.Concat(rounds...)
}

func (c *campaign) try(ctx context.Context, m mutant) error {
	found, err := c.examine(ctx, m)
	if err != nil {
		return fmt.Errorf("%s: %w", m.project.path, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.record(m, func(t *tally) {
		t.tried++
		if found.shows != "" {
			t.confirmed++
		}
		if found.fault != "" {
			t.faults++
		}
	})
	if found.fault != "" {
		fmt.Fprintf(c.log, "FAULT on a mutant of %s (%s): %s\n%s%s\n", m.project.path, m.Kind, found.fault, m.diff(),
			found.shows)
	}
	return nil
}

// record counts a mutant under its kind, and in the total.
func (c *campaign) record(m mutant, add func(*tally)) {
	if c.byKind[m.Kind] == nil {
		c.byKind[m.Kind] = &tally{}
	}
	add(c.byKind[m.Kind])
	add(&c.total)
}

func (t tally) String() string {
	return fmt.Sprintf("%d made, %d tried, %d confirmed, %d faults", t.made, t.tried, t.confirmed, t.faults)
}

func (c *campaign) conclude() error {
	for _, kind := range slices.Sorted(maps.Keys(c.byKind)) {
		fmt.Fprintf(c.log, "%-20s %s\n", kind, c.byKind[kind])
	}
	fmt.Fprintf(c.log, "%-20s %s\n", "all", c.total)
	if c.total.faults > 0 {
		return fmt.Errorf("faults: %d", c.total.faults)
	}
	if c.total.confirmed < c.count {
		return fmt.Errorf("fewer than %d mutants were confirmed; add projects", c.count)
	}
	return nil
}
