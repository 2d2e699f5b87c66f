package python

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	"asbefore/internal/proc/sandbox"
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

// helper is one process that runs helper.py. It is safe for concurrent use.
type helper struct {
	busy atomic.Int64 // how many requests it has, with those that wait

	mu      sync.Mutex
	cmd     *sandbox.Cmd
	in      io.WriteCloser
	out     *json.Decoder
	stderr  bytes.Buffer
	stopped error
}

// startHelper returns once the interpreter has described itself.
func startHelper(ctx context.Context, executable string, info *Info) (_ *helper, err error) {
	h := &helper{cmd: sandbox.Tie(exec.CommandContext(ctx, executable, "-I", "-S", "-B", "-c", boot, describeSource, WireSource, probeSource, grammarSource, helperSource))}
	h.cmd.Stderr = &h.stderr
	if h.in, err = h.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := h.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	h.out = json.NewDecoder(out)
	if err := h.cmd.Start(); err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	if h.out.Decode(info) != nil {
		h.stop()
		return nil, h.stopped
	}
	return h, nil
}

func (h *helper) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stop()
}

func (h *helper) stop() {
	if h.stopped != nil {
		return
	}
	_ = h.cmd.Process.Kill()
	_ = h.cmd.Wait()
	said := cmp.Or(strings.TrimSpace(h.stderr.String()), "the interpreter stopped without an answer")
	h.stopped = errors.New(said[strings.LastIndexByte(said, '\n')+1:])
}

func (h *helper) ask(request map[string]any, reply any) error {
	h.busy.Add(1)
	defer h.busy.Add(-1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopped == nil && (json.NewEncoder(h.in).Encode(request) != nil || h.out.Decode(reply) != nil) {
		h.stop()
	}
	return h.stopped
}
