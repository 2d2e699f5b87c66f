package proc

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
)

// ErrStopped means that a Resident gave no usable reply: it exited, crashed, or printed something else.
var ErrStopped = errors.New("it stopped without an answer")

// Resident is a program that stays running, reads requests on its standard input and replies on its standard output.
// It serves one caller at a time. After any error it has ended, and its Log may say why.
type Resident struct {
	cmd       *Cmd
	in        io.Writer
	out       *bufio.Reader
	limit     *io.LimitedReader // what out reads from
	mostReply int64
	ended     chan struct{}
}

// Line takes a reply as it came, for a caller that decodes it later.
type Line []byte

// StartResident starts the program, which lasts until Close or the end of its context.
// It is stopped if one reply passes mostReply bytes.
func (c *Cmd) StartResident(mostReply int64) (*Resident, error) {
	in, inErr := c.StdinPipe()
	out, outErr := c.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	if err := c.Start(); err != nil {
		return nil, err
	}
	r := &Resident{cmd: c, in: in, limit: &io.LimitedReader{R: out}, mostReply: mostReply, ended: make(chan struct{})}
	r.out = bufio.NewReaderSize(r.limit, 64<<10)
	context.AfterFunc(c.ctx, func() {
		defer close(r.ended)
		_ = c.Cancel() // package exec skips this if the program has exited, though its children may live on
		_ = c.Wait()   // which closes the pipes, and so wakes a caller that is waiting for a reply
	})
	return r, nil
}

// Ask sends a request as a line of JSON, and decodes the line that comes back.
// If ctx ends first, so does the program. The error is ctx's, or ErrStopped.
func (r *Resident) Ask(ctx context.Context, request, reply any) error {
	return r.exchange(ctx, func() error {
		if err := json.NewEncoder(r.in).Encode(request); err != nil {
			return err
		}
		return r.decode(reply)
	})
}

// Receive is Ask for a line that the program prints unasked.
func (r *Resident) Receive(ctx context.Context, reply any) error {
	return r.exchange(ctx, func() error { return r.decode(reply) })
}

func (r *Resident) decode(reply any) error {
	line, err := r.out.ReadBytes('\n')
	if err != nil {
		return err
	}
	if raw, isRaw := reply.(*Line); isRaw {
		*raw = line
		return nil
	}
	return json.Unmarshal(line, reply)
}

// AskText sends text, and returns what the program prints before a line that holds the marker.
// With an error, it returns what had come by then.
func (r *Resident) AskText(ctx context.Context, request, marker string) (string, error) {
	var reply []byte
	err := r.exchange(ctx, func() error {
		// The program may reply before it has read everything, so writing first could fill both pipes and block.
		// A write that fails shows as the end of the output.
		go func() { _, _ = io.WriteString(r.in, request) }()
		for {
			line, err := r.out.ReadBytes('\n')
			if bytes.Contains(line, []byte(marker)) {
				return nil
			}
			reply = append(reply, line...)
			if err != nil {
				return err
			}
		}
	})
	return string(reply), err
}

func (r *Resident) exchange(ctx context.Context, talk func() error) error {
	defer context.AfterFunc(ctx, r.cmd.stop)()
	r.limit.N = r.mostReply
	if r.cmd.ctx.Err() == nil && talk() == nil && ctx.Err() == nil {
		return nil
	}
	r.Close()
	return cmp.Or(ctx.Err(), ErrStopped)
}

// Log returns the program's standard error. Read it once the program has ended.
func (r *Resident) Log() *Log { return &r.cmd.Log }

// Ended is closed once the program has ended, after an error, Close or the end of its context.
func (r *Resident) Ended() <-chan struct{} { return r.ended }

// Close ends the program and all that it started. It may be called twice, and while a request is under way.
func (r *Resident) Close() {
	r.cmd.stop()
	<-r.ended
}
