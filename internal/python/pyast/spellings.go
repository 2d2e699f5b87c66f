package pyast

import "sync"

// spellings maps the constants of one type, which count from 1, to CPython's names and back.
type spellings[T ~uint8] struct {
	names  [256]string
	values map[string]T

	mutex sync.Mutex   // guards the fields below
	later map[string]T // the names that have no constant
	last  T
}

func newSpellings[T ~uint8](names map[T]string) *spellings[T] {
	s := &spellings[T]{values: map[string]T{}, later: map[string]T{}, last: T(len(names))}
	for value, name := range names {
		s.names[value], s.values[name] = name, value
	}
	return s
}

// parse returns the value for a name. A name that has no constant gets the next free value, the same each time.
func (s *spellings[T]) parse(name string) T {
	if value, ok := s.values[name]; ok {
		return value
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.later[name] == 0 {
		s.last++
		s.later[name], s.names[s.last] = s.last, name
	}
	return s.later[name]
}
