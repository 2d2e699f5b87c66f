// Package propose asks a model for contracts, and lets the user accept them.
//
// A model sees a function's signature and its intent and equation lines, and the body only on request. Its reply is
// read like any contract and saved as a candidate, which no verdict rests on until it is accepted. No file is
// overwritten but an accepted contract, on request. The project's code is never run.
package propose

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"asbefore/internal/contract"
	"asbefore/internal/wholefile"
)

// Outcome is what became of one function, or of a file that cannot be read.
type Outcome struct {
	Callable string // PATH::QUALNAME
	File     string // that holds the contract
	// Contract is set if the file was written. If it is not, and Err is nil, the file was already there.
	Contract *contract.Stored
	Err      error
}

func (s *Selection) outcome(t target, stage contract.Stage) Outcome {
	return Outcome{
		Callable: s.onDisk(t.Callable.Module.Path) + "::" + t.Callable.Name,
		File:     s.onDisk(stage.Path(t.Callable)),
	}
}

// counting wraps report, and tells whether it was ever called.
func counting(report func(Outcome)) (func(Outcome), *bool) {
	called := false
	return func(o Outcome) { called = true; report(o) }, &called
}

// Propose saves a candidate for each selected function that has an intent and no candidate yet.
// A bad reply fails only its own function, and a failure of the endpoint ends the run.
func (s *Selection) Propose(ctx context.Context, model *Model, withBody bool, report func(Outcome)) error {
	report, reported := counting(report)
	targets, err := s.targets(func(file string) bool {
		text, err := s.project.Source(file)
		return err != nil || contract.MayHaveComments(text)
	}, report)
	if err != nil {
		return err
	}
	for _, t := range targets {
		o := s.outcome(t, contract.Candidate)
		_, err := os.Lstat(o.File)
		switch exists := err == nil; {
		case t.Intents == nil && !t.named:
			continue
		case t.Intents == nil && !withBody:
			o.Err = fmt.Errorf("%s has no `#@ intent` or `#@ equation` line; write one above it, "+
				"or send its body with --body", o.Callable)
		case exists && t.named:
			o.Err = fmt.Errorf("%s is already there, and is never overwritten; delete it to ask again", o.File)
		case !exists:
			reply, err := model.ask(ctx, instructions, prompt(t.Subject, withBody), contractOnly)
			if err != nil {
				return err
			}
			o.save(t, model, reply)
		}
		report(o)
	}
	if !*reported {
		return errors.New("no function there has an `#@ intent` or `#@ equation` line; write one directly above a def")
	}
	return nil
}

func (o *Outcome) save(t target, model *Model, reply string) {
	stored, err := t.Reply(reply)
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		o.Err = fmt.Errorf("the model's reply for %s is refused: %s; it was %q, and nothing was saved",
			o.Callable, first, model.quote(reply))
		return
	}
	stored.Model = model.name
	o.write(stored, false)
}

// write makes a new file, which must not be there yet, or puts a whole file in the place of one.
func (o *Outcome) write(stored contract.Stored, replace bool) {
	if _, err := os.Lstat(o.File); err == nil && !replace {
		o.Err = fmt.Errorf("%s is already there, and is never overwritten; delete it, and try again", o.File)
		return
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(stored)
	if err == nil {
		err = wholefile.Write(o.File, text.Bytes())
	}
	if err != nil {
		o.Err = fmt.Errorf("cannot write %s: %w; check the folder", o.File, errors.Unwrap(err))
		return
	}
	o.Contract = &stored
}
