package comment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"asbefore/internal/result"
)

// largestFile bounds what a pull request can make the posting job read.
const largestFile = 64 << 20

// Read reads a saved report. Its errors quote none of the report's text.
func Read(file string) (*result.Report, error) {
	const advice = "save a report with `asbefore compare --save FILE`"
	var report struct {
		result.Report
		Schema *int `json:"schema"`
	}
	if err := readJSON(file, &report); err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	if report.Schema == nil || report.Old.Revision == "" {
		return nil, fmt.Errorf("%s is not the report of a comparison; %s", file, advice)
	}
	if *report.Schema != result.Schema {
		return nil, fmt.Errorf("%s has schema %d, not %d; compare and comment with the same version of asbefore",
			file, *report.Schema, result.Schema)
	}
	for i := range report.Results {
		r := &report.Results[i]
		if !slices.Contains(result.Verdicts, r.Verdict) {
			return nil, fmt.Errorf("%s: result %d has no known verdict; %s", file, i+1, advice)
		}
		r.Upgrade()
	}
	return &report.Report, nil
}

func readJSON(file string, into any) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	decoded := transform.NewReader(f, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, largestFile+1))
	if err != nil {
		return err
	}
	if len(text) > largestFile {
		return fmt.Errorf("%s is larger than %d MB", file, largestFile>>20)
	}
	err = json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s is not JSON: at byte %d, %w", file, syntax.Offset, err)
	}
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has a value of the wrong kind at byte %d", file, kind.Offset)
	}
	return err
}
