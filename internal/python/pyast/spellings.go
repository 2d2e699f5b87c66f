package pyast

// spellings maps the constants of one type to CPython's names and back. An unknown name gives 0.
type spellings[T ~uint8] struct {
	names  [256]string
	values map[string]T
}

func newSpellings[T ~uint8](names map[T]string) *spellings[T] {
	s := &spellings[T]{values: map[string]T{}}
	for value, name := range names {
		s.names[value], s.values[name] = name, value
	}
	return s
}
