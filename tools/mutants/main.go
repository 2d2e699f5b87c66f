// Mutants looks for false proofs. It mutates the new side of pairs that are proved, and gives each mutant to the
// prover and to the search for a witness, independently. No mutant may get both a proof and a witness.
//
//	go run ./tools/mutants [-each N] [-least N] [-seed N] [-jobs N] [-backend NAME] PATH...
//
// A pair is a *.txtar file with a line "name: CALLABLE", an old.py and a new.py. A PATH is one, or a folder of them.
// If it is proved under a condition, lines "meets: ASSUMPTION" keep the search to inputs that meet that.
// A PATH may also be, or hold, *.py files. Of each function there that meets its contract, the body and the clauses are
// mutated.
// The exit status is 1 if a mutant has both a proof and a witness, or if there were too few mutants.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"strings"

	"asbefore/relational/prover"
	"asbefore/tools/internal/mutation"
)

// campaign is one run, and what it has counted.
type campaign struct {
	each, jobs int
	random     *rand.Rand
	log        io.Writer
	provers    prover.Options

	files  int
	counts map[finding]int
}

// finding is what the prover and the search said of one mutant.
type finding struct{ proof, witness bool }

var falseProof = finding{proof: true, witness: true}

func newCampaign(each, jobs int, seed uint64, log io.Writer) *campaign {
	return &campaign{
		each: each, jobs: jobs, random: rand.New(rand.NewPCG(seed, 0)), log: log, counts: map[finding]int{},
	}
}

func main() {
	each := flag.Int("each", 16, "the most mutants of one pair, or for each contract of a file")
	least := flag.Int("least", 1, "fail with fewer mutants than this")
	seed := flag.Uint64("seed", 1, "chooses the mutants")
	jobs := flag.Int("jobs", runtime.GOMAXPROCS(0), "how many run at once")
	backends := flag.String("backend", "", "the back end, in place of the default")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	c := newCampaign(*each, *jobs, *seed, os.Stdout)
	c.provers.Backends = strings.Fields(*backends)
	err := c.run(ctx, flag.Args())
	stop()
	if err == nil {
		err = c.conclude(*least)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (c *campaign) run(ctx context.Context, paths []string) error {
	pairs, err := readPairs(paths)
	if err != nil {
		return err
	}
	for _, p := range pairs {
		if err := c.try(ctx, p); err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
	}
	files, err := mutation.Files(paths, ".py")
	for _, file := range files {
		if err := c.tryContracts(ctx, file); err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	return err
}

func (c *campaign) try(ctx context.Context, p pair) error {
	mutants, err := mutation.Of(ctx, p.new)
	if err != nil {
		return err
	}
	c.random.Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	mutants = mutants[:min(c.each, len(mutants))]
	// The pair itself goes last, so that one run of Dafny serves all.
	proofs, err := c.prove(ctx, p, append(mutants[:len(mutants):len(mutants)], p.new))
	if err != nil {
		return err
	}
	if !proofs[len(mutants)] {
		fmt.Fprintf(c.log, "%s: left out, since it is not proved\n", p.path)
		return nil
	}
	witnesses, err := search(ctx, p, mutants, c.jobs)
	if err != nil {
		return err
	}
	c.record(p.path, mutants, proofs, witnesses)
	return nil
}

func (c *campaign) record(path string, mutants []string, proofs []bool, witnesses []string) {
	c.files++
	own := map[finding]int{}
	for i, source := range mutants {
		f := finding{proofs[i], witnesses[i] != ""}
		own[f]++
		c.counts[f]++
		if f == falseProof {
			fmt.Fprintf(c.log, "FALSE PROOF of this mutant:\n%s\nIts witness:\n%s\n", source, witnesses[i])
		}
	}
	fmt.Fprintf(c.log, "%s: %s\n", path, summary(own))
}

func total(counts map[finding]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

func summary(counts map[finding]int) string {
	return fmt.Sprintf("%d mutants: %d with a witness, %d with a proof, %d with neither, %d with both",
		total(counts), counts[finding{witness: true}], counts[finding{proof: true}], counts[finding{}],
		counts[falseProof])
}

func (c *campaign) conclude(least int) error {
	fmt.Fprintf(c.log, "%d files, %s\n", c.files, summary(c.counts))
	if c.counts[falseProof] > 0 {
		return fmt.Errorf("false proofs: %d", c.counts[falseProof])
	}
	if total(c.counts) < least {
		return fmt.Errorf("there were fewer than %d mutants; raise -each, or add pairs", least)
	}
	return nil
}
