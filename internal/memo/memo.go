// Package memo remembers what a function gave for each key.
package memo

// Table holds the answers so far. The zero Table is empty. It is not safe for concurrent use.
type Table[K comparable, V any] map[K]V

// Get returns the answer for a key, and computes it if there is none yet.
func (t *Table[K, V]) Get(key K, compute func() V) V {
	if value, known := (*t)[key]; known {
		return value
	}
	value := compute() // which may itself fill the table
	if *t == nil {
		*t = Table[K, V]{}
	}
	(*t)[key] = value
	return value
}
