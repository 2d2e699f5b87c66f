package python

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"sync"
	"sync/atomic"

	"asbefore/internal/proc"
)

var (
	//go:embed describe.py
	describeSource string
	//go:embed grammar.py
	grammarSource string
	//go:embed helper.py
	helperSource string
	//go:embed probe.py
	probeSource string
)

// WireSource is the Python module "wire", which reads and writes pyval's JSON.
//
//go:embed wire.py
var WireSource string

// boot runs the helper from its arguments, so that no file is written.
const boot = `import sys, types
if sys.version_info < (3, 11): sys.exit("it is Python %d.%d" % sys.version_info[:2])
for name, source in zip(("describe", "wire", "probe", "grammar"), sys.argv[1:]):
    sys.modules[name] = types.ModuleType(name)
    exec(source, vars(sys.modules[name]))
exec(sys.argv[5])`

// mostReply is above the size of the largest tree that the helper sends.
const mostReply = 1 << 30

// helper is one process that runs helper.py. It is safe for concurrent use.
type helper struct {
	busy atomic.Int64 // how many requests it has, counting those that wait

	mu      sync.Mutex
	process *proc.Resident
}

// startHelper returns once the interpreter has described itself.
func startHelper(ctx context.Context, executable string, info *Info) (*helper, error) {
	cmd := proc.Command(ctx, executable, "-I", "-S", "-B", "-c", boot,
		describeSource, WireSource, probeSource, grammarSource, helperSource)
	process, err := cmd.StartResident(mostReply)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // the caller names the executable
	}
	h := &helper{process: process}
	if process.Receive(ctx, info) != nil {
		return nil, h.whyStopped()
	}
	return h, nil
}

func (h *helper) close() { h.process.Close() }

func (h *helper) whyStopped() error {
	return errors.New(cmp.Or(h.process.Log().LastLine(), "the interpreter stopped without an answer"))
}

func (h *helper) ask(request map[string]any, reply any) error {
	h.busy.Add(1)
	defer h.busy.Add(-1)
	h.mu.Lock()
	defer h.mu.Unlock()
	// Callers share the helper, so no caller's deadline may end it.
	if h.process.Ask(context.Background(), request, reply) != nil {
		return h.whyStopped()
	}
	return nil
}
