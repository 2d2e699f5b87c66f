package contract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Problem is one fault in a contract.
type Problem struct {
	Pos     Pos
	Message string
}

func (p *Problem) Error() string { return p.Pos.String() + ": " + p.Message }

// Malformed is the error for contracts that cannot be read or do not fit. It has a line for each problem.
type Malformed []*Problem

func (m Malformed) Error() string {
	lines := make([]string, len(m))
	for i, p := range m {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

func problemAt(pos Pos, format string, args ...any) error {
	return &Problem{pos, fmt.Sprintf(format, args...)}
}

// note keeps an error, and reports whether there was none.
func (m *Malformed) note(err error) bool {
	if several, ok := errors.AsType[Malformed](err); ok {
		*m = append(*m, several...)
	} else if one, ok := errors.AsType[*Problem](err); ok {
		*m = append(*m, one)
	} else if err != nil {
		*m = append(*m, &Problem{Message: err.Error()})
	}
	return err == nil
}

func (m *Malformed) add(pos Pos, format string, args ...any) { m.note(problemAt(pos, format, args...)) }

// Err returns the problems in order of place, or nil.
func (m Malformed) Err() error {
	if len(m) == 0 {
		return nil
	}
	m = slices.Clone(m)
	slices.SortStableFunc(m, func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.Pos.Path, b.Pos.Path), a.Pos.Line-b.Pos.Line, a.Pos.Col-b.Pos.Col)
	})
	return slices.CompactFunc(m, func(a, b *Problem) bool { return *a == *b })
}
