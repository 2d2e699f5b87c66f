// Package python asks the user's own CPython what only it can say: how source
// parses, and what a builtin operation gives. It never runs the project's code.
package python

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
)

//go:embed helper.py
var helperSource string

//go:embed probe.py
var probeSource string

// WireSource is the Python module "wire", which reads and writes pyval's JSON.
//
//go:embed wire.py
var WireSource string

// boot runs the helper from its arguments, so that no file is written.
const boot = `import sys, types
if sys.version_info < (3, 11): sys.exit("it is Python %d.%d" % sys.version_info[:2])
for name, source in zip(("wire", "probe"), sys.argv[1:]):
    sys.modules[name] = types.ModuleType(name)
    exec(source, vars(sys.modules[name]))
exec(sys.argv[3])`

// Info describes an interpreter.
type Info struct {
	Executable string   `json:"executable"`
	Version    [3]int   `json:"version"`
	Platform   string   `json:"platform"`
	Stdlib     []string `json:"stdlib"`   // top-level modules, sorted
	Builtins   []string `json:"builtins"` // sorted
	// Classes gives the method resolution order of each builtin class, itself first.
	Classes map[string][]string `json:"classes"`
}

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

	mu      sync.Mutex
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
	stderr  bytes.Buffer
	stopped error

	memo   sync.Map // for Memo
	parses atomic.Int64
}

// Default returns the interpreter of the active environment.
func Default() string {
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if prefix := os.Getenv(variable); prefix != "" {
			if path, err := exec.LookPath(filepath.Join(prefix, "bin", "python")); err == nil {
				return path
			}
		}
	}
	return "python3"
}

// Start starts the named interpreter, or the default one for "". It ends with ctx, or at Close.
func Start(ctx context.Context, executable string) (*Interpreter, error) {
	if executable == "" {
		executable = Default()
	}
	p := &Interpreter{cmd: exec.CommandContext(ctx, executable, "-I", "-S", "-B", "-c", boot, WireSource, probeSource, helperSource)}
	if err := p.start(); err != nil {
		return nil, fmt.Errorf("cannot use Python %q: %w; install CPython 3.11 or later, or name one with --python", executable, err)
	}
	return p, nil
}

func (p *Interpreter) start() (err error) {
	p.cmd.Stderr = &p.stderr
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.out = json.NewDecoder(out)
	if err := p.cmd.Start(); err != nil {
		return errors.Unwrap(err)
	}
	return p.ask(map[string]any{"do": "describe"}, &p.Info)
}

// Close ends the interpreter.
func (p *Interpreter) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop()
}

func (p *Interpreter) stop() {
	if p.stopped != nil {
		return
	}
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
	said := strings.TrimSpace(p.stderr.String())
	if said == "" {
		said = "the interpreter stopped without an answer"
	}
	p.stopped = errors.New(said[strings.LastIndexByte(said, '\n')+1:])
}

func (p *Interpreter) ask(request map[string]any, reply any) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped == nil && (json.NewEncoder(p.in).Encode(request) != nil || p.out.Decode(reply) != nil) {
		p.stop()
	}
	return p.stopped
}

// SyntaxError says why CPython refuses a file.
type SyntaxError struct {
	Line    int
	Problem string
	// Limit is set if the file may be valid, and is past a limit on size or nesting.
	Limit bool
}

// MostSourceBytes is the size of the largest file that is parsed.
const MostSourceBytes = 16 << 20

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse returns a file's tree, with scopes resolved, and its decoded text with "\n" line ends.
// The error is a *SyntaxError where the file is at fault.
func (p *Interpreter) Parse(source []byte) (tree *pyast.Node, text string, err error) {
	if len(source) > MostSourceBytes {
		return nil, "", &SyntaxError{Line: 1, Problem: fmt.Sprintf("it is larger than the limit of %d MiB", MostSourceBytes>>20), Limit: true}
	}
	p.parses.Add(1)
	var reply struct {
		SyntaxError
		Tree *flatTree
		Text string
	}
	if err := p.ask(map[string]any{"do": "parse", "source": source}, &reply); err != nil {
		return nil, "", fmt.Errorf("the Python parser failed: %w", err)
	}
	if reply.Tree == nil {
		return nil, "", &reply.SyntaxError
	}
	tree = reply.Tree.node()
	pyast.Resolve(tree)
	return tree, reply.Text, nil
}

// Parses returns how many times CPython has been asked to parse.
func (p *Interpreter) Parses() int { return int(p.parses.Load()) }

// Unparse spells source as ast.unparse does, which forgets its layout, its comments and its choice of quotes.
func (p *Interpreter) Unparse(source string) (string, error) {
	var reply struct{ Text, Problem string }
	if err := p.ask(map[string]any{"do": "unparse", "source": source}, &reply); err != nil {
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
	switch err := p.ask(map[string]any{"do": "evaluate", "expression": expression, "args": args}, &reply); {
	case err != nil:
		return pyval.Value{}, err
	case reply.Raised != "":
		return pyval.Value{}, reply.Raised
	case reply.Value == nil:
		return pyval.Value{}, ErrNoValue
	}
	return *reply.Value, nil
}
