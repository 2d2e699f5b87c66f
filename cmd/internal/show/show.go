// Package show prints what asbefore makes of callables: their inferred types, the IR of both versions, and the product.
//
// It runs neither the project's code nor Dafny.
package show

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"asbefore/cmd/internal/pipeline"
	"asbefore/cmd/internal/workspace"
)

// Run returns the text for each selected callable.
func Run(ctx context.Context, options workspace.Options) (string, error) {
	w, err := workspace.OpenRevisions(ctx, options)
	if err != nil {
		return "", err
	}
	defer w.Close()
	alignments, err := pipeline.Align(ctx, w, pipeline.AlignOptions{})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, a := range alignments {
		fmt.Fprintf(&out, "==== %s::%s ====\n", a.Path, a.Name)
		if a.Attempt != nil {
			fmt.Fprintln(&out, a.Attempt.Describe())
			continue
		}
		fmt.Fprintln(&out, cmp.Or(strings.Join(a.Obstacles, "; "), "there are no two versions of a callable to encode"))
		for _, note := range a.Notes {
			fmt.Fprintln(&out, note)
		}
	}
	return out.String(), nil
}
