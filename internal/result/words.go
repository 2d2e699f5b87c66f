package result

import "fmt"

// Counted returns a number with the words that fit it, as in "1 entry" and "2 entries".
func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
