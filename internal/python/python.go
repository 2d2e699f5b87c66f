// Package python asks the user's own CPython what only it can say: how source
// parses, and what a builtin operation gives. It never runs the project's code.
package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"asbefore/internal/proc"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Info describes an interpreter.
type Info struct {
	Executable string   `json:"executable"`
	Version    [3]int   `json:"version"`
	Platform   string   `json:"platform"`
	CacheTag   string   `json:"cacheTag"` // as in the names of .pyc files
	Stdlib     []string `json:"stdlib"`   // top-level modules, sorted
	Builtins   []string `json:"builtins"` // sorted
	// LibraryPath is LD_LIBRARY_PATH as the interpreter had it. A script that starts it may have set that.
	LibraryPath string `json:"libraryPath"`
	// Classes gives the method resolution order of each builtin class, itself first.
	Classes map[string][]string `json:"classes"`
}

// NewestMinor is the minor version of the newest Python 3 whose behaviour the models were checked against.
const NewestMinor = 15

// IsTooNew reports whether the interpreter may behave in ways that the models do not know.
func (i *Info) IsTooNew() bool { return i.Version[0] > 3 || i.Version[1] > NewestMinor }

// IsStdlib reports whether a dotted name starts with a module of the standard library.
func (i *Info) IsStdlib(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	_, found := slices.BinarySearch(i.Stdlib, top)
	return found
}

// IsBuiltin reports whether the builtins module has the name.
func (i *Info) IsBuiltin(name string) bool {
	_, found := slices.BinarySearch(i.Builtins, name)
	return found
}

// Interpreter is a resident CPython. It is safe for concurrent use.
type Interpreter struct {
	Info

	ctx    context.Context
	cancel context.CancelFunc
	first  *helper
	// spare holds the other helpers that are not busy. One that is nil has not been needed yet.
	spare   chan *helper
	asked   atomic.Int64 // bytes of source
	replies replyCache

	memo   sync.Map // for Memo
	parses atomic.Int64
}

const (
	// mostHelpers bounds the processes that parse at once.
	mostHelpers = 4
	// bytesBeforeSecondHelper is how much source must be parsed before starting more helpers saves time.
	bytesBeforeSecondHelper = 150 << 10
)

// Start starts the named interpreter, or the default one for "". It ends with ctx, or at Close.
func Start(ctx context.Context, executable string) (*Interpreter, error) {
	if executable != "" {
		return start(ctx, executable)
	}
	var first error
	for _, executable := range defaults() {
		p, err := start(ctx, executable)
		if err == nil {
			return p, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func start(ctx context.Context, executable string) (*Interpreter, error) {
	p := &Interpreter{spare: make(chan *helper, min(runtime.GOMAXPROCS(0), mostHelpers)-1)}
	p.ctx, p.cancel = context.WithCancel(ctx)
	var err error
	if p.first, err = startHelper(p.ctx, executable, &p.Info); err != nil {
		p.cancel()
		return nil, fmt.Errorf("cannot use Python %q: %w; install CPython 3.11 or later, or name one with --python",
			executable, err)
	}
	for range cap(p.spare) {
		p.spare <- nil
	}
	return p, nil
}

// Close ends the interpreter.
func (p *Interpreter) Close() {
	p.cancel()
	p.first.close()
	// Taking every slot waits for the helpers that are busy. The slots go back, so that Close can be called again.
	var spare []*helper
	for range cap(p.spare) {
		spare = append(spare, <-p.spare)
	}
	for _, h := range spare {
		p.spare <- h
		if h != nil {
			h.close()
		}
	}
}

// Command prepares another process of the same interpreter, which ends no later than this one.
func (p *Interpreter) Command(args ...string) *proc.Cmd {
	cmd := proc.Command(p.ctx, p.Executable, args...)
	if p.LibraryPath != "" {
		cmd.Env = append(cmd.Environ(), "LD_LIBRARY_PATH="+p.LibraryPath)
	}
	return cmd
}

// askAny sends a request about some bytes of source to the first helper or, while that is busy, to a spare one.
func (p *Interpreter) askAny(request map[string]any, bytes int, reply any) error {
	total := p.asked.Add(int64(bytes))
	if total < bytesBeforeSecondHelper || p.first.busy.Load() == 0 {
		return p.first.ask(request, reply)
	}
	select {
	case h := <-p.spare:
		if h == nil {
			h, _ = startHelper(p.ctx, p.Executable, new(Info)) // without it, the first does the work
		}
		defer func() { p.spare <- h }()
		return cmp.Or(h, p.first).ask(request, reply)
	default:
		return p.first.ask(request, reply)
	}
}

// SyntaxError says why CPython refuses a file.
type SyntaxError struct {
	Line    int
	Problem string
	// Limit is set if the file may be valid, and is past a limit on size or nesting, or has Unknown syntax.
	Limit, Unknown bool
}

// Remedy says what to do about a file that is past a Limit.
func (e *SyntaxError) Remedy() string {
	if e.Unknown {
		return "upgrade asbefore"
	}
	return "split the file"
}

// MostSourceBytes is the size of the largest file that is parsed.
const MostSourceBytes = 16 << 20

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse returns a file's tree, with scopes resolved, and its decoded text with "\n" line ends.
// The error is a *SyntaxError where the file is at fault.
func (p *Interpreter) Parse(source []byte) (tree *pyast.Node, text string, err error) {
	return p.parse(source, true)
}

// ParseOnce is Parse for generated code, which the cache would not be asked for again.
func (p *Interpreter) ParseOnce(source string) (*pyast.Node, error) {
	tree, _, err := p.parse([]byte(source), false)
	return tree, err
}

func (p *Interpreter) parse(source []byte, keep bool) (tree *pyast.Node, text string, err error) {
	if len(source) > MostSourceBytes {
		problem := fmt.Sprintf("it is larger than the limit of %d MiB", MostSourceBytes>>20)
		return nil, "", &SyntaxError{Line: 1, Problem: problem, Limit: true}
	}
	p.parses.Add(1)
	var reply struct {
		SyntaxError
		Tree *flatTree
		Text string
	}
	if err := p.askCached("parse", source, &reply, func() bool { return keep && reply.Tree != nil }); err != nil {
		return nil, "", fmt.Errorf("the Python parser failed: %w", err)
	}
	if reply.Tree == nil {
		return nil, "", &reply.SyntaxError
	}
	tree = reply.Tree.node()
	pyast.Resolve(tree)
	return tree, reply.Text, nil
}

// Parses returns how many times Parse has been called.
func (p *Interpreter) Parses() int { return int(p.parses.Load()) }

// Compile returns the contents of a .pyc file for one of our own scripts.
// Python loads it without checking it against the source.
func (p *Interpreter) Compile(source []byte) ([]byte, error) {
	var reply struct{ Compiled []byte }
	err := p.askCached("compile", source, &reply, func() bool { return true })
	return reply.Compiled, err
}

// Unparse spells source as ast.unparse does, which forgets its layout, its comments and its choice of quotes.
func (p *Interpreter) Unparse(source string) (string, error) {
	var reply struct{ Text, Problem string }
	if err := p.first.ask(map[string]any{"do": "unparse", "source": source}, &reply); err != nil {
		return "", fmt.Errorf("the Python parser failed: %w", err)
	}
	if reply.Problem != "" {
		return "", errors.New(reply.Problem)
	}
	return reply.Text, nil
}

// ErrNoValue means that a result is too large or too slow to compute, or not of a builtin type.
var ErrNoValue = errors.New("the result is not a small plain value")

// RaisedError is an exception raised by an expression, named by its class.
type RaisedError string

func (e RaisedError) Error() string { return "raises " + string(e) }

// Eval evaluates one of our own expressions, never the project's, over the
// arguments a0, a1 and so on, with the modules math, re, sys and probe at hand.
// The caller bounds the size of what it asks for.
func (p *Interpreter) Eval(expression string, args ...pyval.Value) (pyval.Value, error) {
	var reply struct {
		Value  *pyval.Value
		Raised RaisedError
	}
	err := p.first.ask(map[string]any{"do": "evaluate", "expression": expression, "args": args}, &reply)
	switch {
	case err != nil:
		return pyval.Value{}, err
	case reply.Raised != "":
		return pyval.Value{}, reply.Raised
	case reply.Value == nil:
		return pyval.Value{}, ErrNoValue
	}
	return *reply.Value, nil
}
