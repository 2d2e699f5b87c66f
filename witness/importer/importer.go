// Package importer imports modules of two revisions, each as a fresh process would, through the Python package in
// script/. It says what each import did; nothing here compares the two.
package importer

import (
	"cmp"
	"context"
	"embed"
	"io/fs"
	"slices"
	"sync"
	"time"

	"asbefore/history/runner"
	"asbefore/witness/worker"
)

//go:embed script/*.py
var files embed.FS

const (
	scriptName = "imports"
	// longestWait is how long to wait for a Session that is in use, whose packages are imported already, before making
	// another.
	longestWait = 4 * time.Second
	mostIdle    = 2
	// keptSeeds is how many hash seeds' processes an idle Session keeps.
	keptSeeds = 2
)

// Scripts returns what a runner must be given as its Importers.
func Scripts() map[string]fs.FS {
	script, err := fs.Sub(files, "script")
	if err != nil {
		panic(err)
	}
	return map[string]fs.FS{scriptName: script}
}

// Request is about one module.
type Request struct {
	Do   string // "import", "observe", "replay" or "check"
	Name string // dotted; "" replays with nothing imported
	Then string // if set, the request is about this module, which importing Name loads
	Code string // to replay
	// Reimports means that Code imports the module again, and so may touch stand-ins as the first import did.
	Reimports bool
	// Script means that Code runs the module as a script. A failure that is the environment's then shows nothing.
	Script bool

	Bindings []Binding // to check
}

// Binding says what a global, or a chain of attributes on one, should mean in the module of a file.
type Binding struct {
	File, Name string
	// One of these is set: a value's repr, a dotted name outside the project, or the name in a class or def statement.
	Constant, External, Class, Function string
	DefinedIn                           string // the file of the Function
}

// Answer is one revision's reply.
type Answer struct {
	// Problem says why the module does not import, and what to do. Cause is the first part alone, if that is known.
	Problem, Cause string
	// Error is the class of the exception that the import or the snippet raised, or "".
	Error string
	Blame Blame
	// WayIn is the module that closed a cycle of imports, if that is the Problem.
	WayIn    string
	Supplied []string // the stand-ins
	Missed   []string // the absent files that the code has looked for
	// Crash is the traceback, if the script itself failed.
	Crash string

	// Status is Returned, Raised, Refused or Killed, unless the request was only to import.
	Status         worker.Status
	Shown, Printed string
	Holds          bool // whether all the Bindings do

	Observations []Observation
	Defined      []string // the project's functions and classes, as MODULE:QUALNAME, sorted
	Loaded       []string // the project's modules, sorted
}

// Blame says whose fault a failed import is. It is "" where it may be either's.
type Blame string

// Those who may be to blame.
const (
	BlameCode        Blame = "code"
	BlameEnvironment Blame = "environment"
)

// Observation is one fact about an imported module.
type Observation struct {
	Key     string // pairs it with the other revision's
	Subject string // what it is about, for a sentence
	// Name is the global that it is about, if any. Code needs it from Module, if that is set.
	Module, Name string
	Sort         Sort
	Seen         string
	// Code holds snippets that may show it, the plainest first.
	Code []string
	// Share is the part of an Effect that arose while the module itself ran.
	Share string
	// File is set if Module is another than the one asked for. Near means that the one asked for holds something of it.
	File string
	Near bool
}

// Sort says how an Observation's Seen is compared.
type Sort string

// The sorts.
const (
	Data    Sort = "data"
	Order   Sort = "order"   // names, to which more may be added anywhere
	Prefix  Sort = "prefix"  // names, to which more may be added at the end
	Own     Sort = "own"     // a function or class of the project, by its title
	Outside Sort = "outside" // any other, or a module
	Exists  Sort = "exists"  // an object that cannot be compared
	Code    Sort = "code"    // a method or property, which is an edit of its own
	Works   Sort = "works"   // Code does not raise
	Effect  Sort = "effect"  // output
	Setting Sort = "setting" // of the process
)

// Target is a revision, and the root from which its module is imported.
type Target struct {
	Revision *runner.Revision // nil if there is nothing to ask
	Root     string
}

type key struct {
	Target
	seed int
}

// Session holds processes for one caller at a time. One request ends on both sides before the next starts, so a
// value that follows the clock cannot both repeat on each side and differ between them.
type Session struct {
	mu        sync.Mutex
	processes map[key]*runner.Process
}

// Pool keeps Sessions, since importing a package is what costs most. It is safe for concurrent use.
type Pool struct {
	once sync.Once
	idle chan *Session
}

// Take returns a Session, which the caller must Give back.
func (p *Pool) Take(ctx context.Context) *Session {
	p.once.Do(func() {
		p.idle = make(chan *Session, mostIdle)
		p.idle <- &Session{}
	})
	select {
	case s := <-p.idle:
		return s
	case <-time.After(longestWait):
	case <-ctx.Done():
	}
	return &Session{}
}

// Give takes a Session back.
func (p *Pool) Give(s *Session, targets [2]Target) {
	s.close(func(k key) bool {
		return k.seed >= keptSeeds || len(s.processes) > 8 && !slices.Contains(targets[:], k.Target)
	})
	select {
	case p.idle <- s:
	default:
		s.close(func(key) bool { return true })
	}
}

func (s *Session) close(unwanted func(key) bool) {
	for k, process := range s.processes {
		if unwanted(k) {
			process.Close()
			delete(s.processes, k)
		}
	}
}

// Ask puts a request to both revisions at once, in interpreters with the hash seed. One that ctx cuts short has a
// Problem.
func (s *Session) Ask(ctx context.Context, targets [2]Target, seed int, request Request) (answers [2]Answer, _ error) {
	var errs [2]error
	var asking sync.WaitGroup
	for side, target := range targets {
		if target.Revision != nil {
			asking.Go(func() { answers[side], errs[side] = s.ask(ctx, key{target, seed}, request) })
		}
	}
	asking.Wait()
	return answers, cmp.Or(errs[:]...)
}

func (s *Session) ask(ctx context.Context, k key, request Request) (answer Answer, err error) {
	s.mu.Lock()
	process := s.processes[k]
	delete(s.processes, k)
	s.mu.Unlock()
	if process == nil {
		process, err = k.Revision.Start(ctx, runner.Module{Root: k.Root, HashSeed: k.seed, Script: scriptName})
		if err != nil && ctx.Err() == nil {
			return answer, err
		}
	}
	if err == nil {
		err = k.Revision.Ask(ctx, process, request, &answer)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return Answer{Problem: runner.TooSlow, Blame: BlameEnvironment}, nil
	case err != nil: // the project's code has ended more than its own process
		process.Close()
		return Answer{Problem: err.Error(), Blame: BlameEnvironment}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.processes == nil {
		s.processes = map[key]*runner.Process{}
	}
	s.processes[k] = process
	return answer, nil
}
