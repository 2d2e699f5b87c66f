package suite

import (
	"fmt"
	"os"
	"time"
)

var debugStart = time.Now()

func debug(args ...any) {
	if os.Getenv("SUITE_DEBUG") != "" {
		fmt.Fprintln(os.Stderr, append([]any{fmt.Sprintf("[%.2f]", time.Since(debugStart).Seconds())}, args...)...)
	}
}
