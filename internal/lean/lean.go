// Package lean is the back end that has Lean 4 check a product.
package lean

import (
	"context"
	"errors"

	"asbefore/internal/backend"
)

// Find locates the named Lean, or for "" the one on PATH.
func Find(_ context.Context, _ string) (backend.Backend, error) {
	return nil, errors.New("this build has no Lean back end; choose another with --backend")
}
