package proc

import (
	"bytes"
	"errors"
	"strings"
)

// ErrTooMuchOutput means that a program was stopped for printing more than its limit.
var ErrTooMuchOutput = errors.New("it printed too much")

// boundedBuffer collects output, up to a limit.
type boundedBuffer struct {
	most       int
	onOverflow func()

	data       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(chunk []byte) (int, error) {
	if len(b.data)+len(chunk) > b.most {
		b.overflowed = true
		b.onOverflow()
		return 0, ErrTooMuchOutput
	}
	b.data = append(b.data, chunk...)
	return len(chunk), nil
}

// lineWriter hands over what is written to it a line at a time. It calls stop once no more is wanted or allowed.
type lineWriter struct {
	each func(line string) (more bool)
	room int // how many more bytes are allowed
	stop func()

	line                []byte // not yet ended
	stopped, overflowed bool
}

func (w *lineWriter) Write(chunk []byte) (int, error) {
	for piece := range bytes.Lines(chunk) {
		if w.stopped {
			break
		}
		w.room -= len(piece)
		w.line = append(w.line, piece...)
		if w.room < 0 {
			w.stopped, w.overflowed = true, true
		} else if bytes.HasSuffix(piece, []byte("\n")) {
			w.flush()
		}
	}
	if w.stopped {
		w.stop()
	}
	return len(chunk), nil
}

func (w *lineWriter) flush() {
	if !w.stopped && len(w.line) > 0 {
		w.stopped = !w.each(strings.TrimSuffix(string(w.line), "\n"))
	}
	w.line = w.line[:0]
}

// logEnd is how many bytes a Log keeps at each end.
const logEnd = 64 << 10

// Log keeps the start and the end of what is written to it.
// Go names the cause of a crash first and Python last, so either may be needed.
type Log struct {
	head, tail []byte
	hasGap     bool
}

func (l *Log) Write(chunk []byte) (int, error) {
	room := min(len(chunk), logEnd-len(l.head))
	l.head = append(l.head, chunk[:room]...)
	l.tail = append(l.tail, chunk[room:]...)
	if excess := len(l.tail) - logEnd; excess > 0 {
		l.tail, l.hasGap = l.tail[excess:], true
	}
	return len(chunk), nil
}

// String returns what was kept, without the white space around it.
func (l *Log) String() string {
	gap := ""
	if l.hasGap {
		gap = "\n..."
	}
	return strings.TrimSpace(string(l.head) + gap + string(l.tail))
}

// FirstLine returns the first line that is not blank, or "".
func (l *Log) FirstLine() string {
	line, _, _ := strings.Cut(l.String(), "\n")
	return line
}

// mostLine bounds a line that is quoted in an error.
const mostLine = 4096

// LastLine returns the last line that is not blank, or "".
func (l *Log) LastLine() string {
	text := l.String()
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return line[:min(len(line), mostLine)]
}
