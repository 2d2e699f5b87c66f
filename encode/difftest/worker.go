package difftest

import (
	"context"

	"asbefore/history/runner"
	"asbefore/internal/python/pyval"
)

// request is a message to the script. Do names a method of its Trial, or is "end".
type request struct {
	Do      string
	Subject *subject `json:",omitempty"`
	Seed    uint64   `json:",omitempty"`

	Expression string        `json:",omitempty"`
	Args       []pyval.Value `json:",omitempty"`
	OnEntry    bool          `json:",omitempty"` // read containers as they were when the call began
	Table      bool          `json:",omitempty"` // the result is a Map
	Raises     bool          `json:",omitempty"`
}

type reply struct {
	Ended  bool
	Skip   string
	Raised bool
	Value  pyval.Value

	Call    string
	Outcome outcome
	Doubt   string // why a difference might not be the translation's fault
}

// outcome is what a caller can see of one run.
type outcome struct{ Result, Arguments, Effects, Globals string }

// skipError says why one input cannot be compared.
type skipError string

func (e skipError) Error() string { return string(e) }

const errStopped = skipError("the call took too long, or ended its process")

// worker is a fork of the process that imported the module, so it starts from the state just after the import.
// A new fork is made whenever the last has ended.
type worker struct {
	process *runner.Process
	subject subject
	alive   bool
}

// ask returns a skipError if the script gives up on the input. After any other error, the process has ended.
func (w *worker) ask(ctx context.Context, r request) (answer reply, err error) {
	if !w.alive {
		if err := w.process.Ask(ctx, request{Subject: &w.subject}, &answer); err != nil {
			return reply{}, err
		}
	}
	if !answer.Ended {
		err = w.process.Ask(ctx, r, &answer)
	}
	w.alive = err == nil && !answer.Ended
	switch {
	case answer.Ended:
		return reply{}, errStopped
	case answer.Skip != "":
		return reply{}, skipError(answer.Skip)
	}
	return answer, err
}

// reset forgets what earlier calls did to the module. If the process has failed, the next request says so.
func (w *worker) reset(ctx context.Context) {
	if w.alive {
		_, _ = w.ask(ctx, request{Do: "end"})
	}
}
