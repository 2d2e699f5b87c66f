// Package z3 asks a resident Z3 about terms, to guide the search for a proof or a witness.
//
// Nothing that it answers is trusted: a back end checks each proof, and CPython each witness.
// That is why it is apart from package smt, the trusted back end, whose printer it uses.
package z3

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/internal/proc"
	"asbefore/relational/prover/smt"
)

//go:embed options.smt2
var setUp string

// Answer is what a check found.
type Answer int

// The answers.
const (
	Impossible Answer = iota // the facts contradict each other
	Possible                 // no contradiction follows, and there is a model, which may be spurious
	GaveUp                   // the resources ran out
)

// queryResources is what Z3 may spend on one check. A million take a fraction of a second.
const queryResources = 1_500_000

// Solver is one Z3 process. It is not safe for concurrent use.
type Solver struct {
	// Spent counts the resources that checks have used. Unlike time, it does not depend on the machine's load.
	Spent int
	// PerQuery, if set, lowers what one check may spend.
	PerQuery int
	// Rounding gives each query the laws of the rounded arithmetic in it.
	Rounding bool

	ctx        context.Context
	executable string
	process    process // nil until the next check starts one
	printer    *smt.Printer
	pending    string // commands to send before the next request
	counted    int    // Z3's own count so far
	err        error
}

// process is what a Solver needs of a *proc.Resident.
type process interface {
	AskText(ctx context.Context, request, marker string) (string, error)
	Close()
}

// mostReply bounds what Z3 may say to one request.
const mostReply = 64 << 20

// New returns a solver, which starts at its first check and ends with ctx or at Close.
func New(ctx context.Context, executable string) *Solver {
	return &Solver{ctx: ctx, executable: executable}
}

// Err returns why the solver can no longer answer. From then on every check gives up.
func (s *Solver) Err() error { return s.err }

// Close ends the process.
func (s *Solver) Close() {
	if s.process != nil {
		s.process.Close()
	}
	s.process = nil
}

func (s *Solver) start() error {
	resident, err := proc.Command(s.ctx, s.executable, "-in", "-smt2", "-memory:2048").StartResident(mostReply)
	if err != nil {
		return err
	}
	s.process, s.counted = resident, 0
	s.printer = smt.NewPrinter()
	s.pending = setUp + smt.Prelude
	return nil
}

// ask sends commands, and returns all that Z3 says to them.
func (s *Solver) ask(commands string) string {
	const end = "asbefore-end"
	request := s.pending + s.printer.Declarations() + commands + "\n(echo \"" + end + "\")\n"
	s.pending = ""
	reply, err := s.process.AskText(s.ctx, request, end)
	if err != nil {
		s.err = errors.Join(s.ctx.Err(), fmt.Errorf("Z3 stopped: %s", strings.TrimSpace(reply)))
		return ""
	}
	return reply
}

// Query is one question.
type Query struct {
	Facts []*term.Term
	// Wanted holds the ints and bools whose values in the model are wanted.
	Wanted []*term.Term
	// Optional holds more facts. If the answer is Impossible, Needed lists some that suffice.
	Optional []*term.Term
	// Bare leaves out the library's facts, which otherwise come with the terms that they are about.
	Bare bool
	// Nonlinear has Z3 reason about products itself. The facts must have one.
	Nonlinear bool
	// Resources is what the check may spend, if that is to be less than usual.
	Resources int
}

// Reply is the answer to a Query.
type Reply struct {
	Answer Answer
	Values []*term.Term
	Needed []*term.Term
}

var (
	valuePattern  = regexp.MustCompile(`\(w\d+\w\s+(true|false|\d+|\(-\s+\d+\))\)`)
	countPattern  = regexp.MustCompile(`:rlimit\s+(\d+)`)
	optionPattern = regexp.MustCompile(`\bopt(\d+)`)
)

// Check asks whether the facts can hold together.
func (s *Solver) Check(q Query) Reply {
	if slices.Contains(q.Facts, term.False) {
		return Reply{Answer: Impossible}
	}
	if s.process == nil && s.err == nil {
		s.err = s.start()
	}
	if s.err != nil {
		return Reply{Answer: GaveUp}
	}
	commands, wanted, options := s.state(q)
	const check = "%s(set-option :rlimit %d)\n(check-sat-assuming (%s))\n" +
		"(set-option :rlimit 0)\n(get-info :reason-unknown)\n(get-info :rlimit)"
	resources := min(cmp.Or(q.Resources, queryResources), s.mostPerQuery())
	said := s.ask(fmt.Sprintf(check, commands, resources, strings.Join(options, " ")))
	s.count(said)
	reply := Reply{Answer: GaveUp}
	isOverBudget := strings.Contains(said, "canceled") || strings.Contains(said, "resource")
	switch {
	case strings.HasPrefix(said, "(error") && !isOverBudget:
		s.err = fmt.Errorf("Z3 refused a query: %s", strings.SplitN(said, "\n", 2)[0])
	case strings.HasPrefix(said, "unsat"):
		reply = Reply{Answer: Impossible, Needed: s.core(q.Optional)}
	case strings.HasPrefix(said, "sat") || strings.Contains(said, "incomplete"):
		reply = s.model(wanted, q.Wanted)
	}
	if reply.Answer == GaveUp {
		s.Close() // it does not always recover
	} else {
		s.pending = "(pop)\n"
	}
	return reply
}

// state returns the commands that open a scope with the query in it, and the names for its Wanted and Optional terms.
func (s *Solver) state(q Query) (_ string, wanted, options []string) {
	var commands strings.Builder
	commands.WriteString("(push)\n")
	if !q.Bare {
		q.Facts = slices.Concat(library.Axioms(slices.Concat(q.Facts, q.Wanted, q.Optional)...), q.Facts)
	}
	for _, fact := range q.Facts {
		fmt.Fprintf(&commands, "(assert %s)\n", s.printer.Name(fact))
	}
	if s.Rounding {
		for _, fact := range s.printer.Rounding(slices.Concat(q.Facts, q.Wanted, q.Optional)...) {
			fmt.Fprintf(&commands, "(assert %s)\n", fact)
		}
	}
	if q.Nonlinear {
		commands.WriteString("(assert (forall ((a Int) (b Int)) (! (= (Mul a b) (* a b)) :pattern ((Mul a b)))))\n")
	}
	for i, t := range q.Wanted { // naming a term makes Z3 apply the axioms to it
		wanted = append(wanted, fmt.Sprintf("w%d%.1s", i, t.Sort))
		s.printer.Declare(wanted[i], nil, t.Sort)
		fmt.Fprintf(&commands, "(assert (= %s %s))\n", wanted[i], s.printer.Name(t))
	}
	for i, t := range q.Optional {
		options = append(options, fmt.Sprint("opt", i))
		s.printer.Declare(options[i], nil, term.BoolSort)
		fmt.Fprintf(&commands, "(assert (=> %s %s))\n", options[i], s.printer.Name(t))
	}
	return commands.String(), wanted, options
}

func (s *Solver) mostPerQuery() int { return min(cmp.Or(s.PerQuery, queryResources), queryResources) }

func (s *Solver) count(said string) {
	total := s.counted + s.mostPerQuery()
	if m := countPattern.FindStringSubmatch(said); m != nil {
		_, _ = fmt.Sscan(m[1], &total)
	}
	const perQuery = 2000 // for reading it
	s.Spent, s.counted = s.Spent+total-s.counted+perQuery, total
}

func (s *Solver) core(optional []*term.Term) (needed []*term.Term) {
	if len(optional) == 0 {
		return nil
	}
	for _, m := range optionPattern.FindAllStringSubmatch(s.ask("(get-unsat-core)"), -1) {
		var i int
		if _, err := fmt.Sscan(m[1], &i); err != nil || i >= len(optional) {
			return optional // all of them suffice
		}
		needed = append(needed, optional[i])
	}
	return needed
}

func (s *Solver) model(wanted []string, terms []*term.Term) Reply {
	reply := Reply{Answer: Possible}
	if len(wanted) == 0 {
		return reply
	}
	for _, m := range valuePattern.FindAllStringSubmatch(s.ask("(get-value ("+strings.Join(wanted, " ")+"))"), -1) {
		if n, ok := new(big.Int).SetString(strings.Join(strings.Fields(strings.Trim(m[1], "()")), ""), 10); ok {
			reply.Values = append(reply.Values, term.BigInt(n))
		} else {
			reply.Values = append(reply.Values, term.Bool(m[1] == "true"))
		}
	}
	if !slices.EqualFunc(reply.Values, terms, func(value, t *term.Term) bool { return value.Sort == t.Sort }) {
		return Reply{Answer: GaveUp}
	}
	return reply
}
