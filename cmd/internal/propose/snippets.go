package propose

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/result"
)

const snippetInstructions = `You look for inputs on which two versions of some Python code behave differently.

Answer with one JSON object and nothing else, without Markdown:
{"snippets": ["SNIPPET", ...]}

Give up to 8 snippets. Each is a few Python statements that end in an expression, and runs on both versions in the ` +
	`namespace of the module, where its names need no import. Use ordinary arguments that fit the annotations, and ` +
	`aim at the changed lines, above all those that no input has reached. Do not assert, mock, use private names, ` +
	`read exception messages, start processes or use the network.`

const snippetsOnly = `{"type": "json_schema", "json_schema": {"name": "snippets", "strict": true, "schema": {
	"type": "object", "required": ["snippets"], "additionalProperties": false,
	"properties": {"snippets": {"type": "array", "items": {"type": "string"}}}}}}`

const (
	mostSnippets = 8
	// A source of more than mostLines is sent only from contextLines before its first change.
	mostLines    = 300
	contextLines = 30
)

// Snippets asks for inputs that may tell the two versions of an open edit apart, given what became of earlier ones.
// It gives none for a reply that holds none. An error means that the endpoint failed.
func (m *Model) Snippets(ctx context.Context, edit *result.Result, earlier []result.Tried) ([]string, error) {
	reply, err := m.ask(ctx, snippetInstructions, snippetPrompt(edit, earlier), snippetsOnly)
	if err != nil {
		return nil, err
	}
	var found struct{ Snippets []string }
	_, object, _ := strings.Cut(reply, "{") // some models wrap it in Markdown all the same
	if json.NewDecoder(strings.NewReader("{"+object)).Decode(&found) == nil {
		found.Snippets = slices.DeleteFunc(found.Snippets, func(code string) bool {
			return slices.ContainsFunc(earlier, func(t result.Tried) bool { return t.Code == code })
		})
		return found.Snippets[:min(len(found.Snippets), mostSnippets)], nil
	}
	return nil, nil
}

// snippetPrompt is all that a model learns of an edit.
func snippetPrompt(edit *result.Result, earlier []result.Tried) string {
	var out strings.Builder
	fmt.Fprintf(&out, "edit: %s\n", edit.ID())
	if edit.Domain != "" {
		fmt.Fprintf(&out, "admitted arguments: %s\n", edit.Domain)
	}
	old, new := slices.Collect(strings.Lines(edit.OldSource.Text)), slices.Collect(strings.Lines(edit.NewSource.Text))
	same := 0
	for same < min(len(old), len(new)) && old[same] == new[same] {
		same++
	}
	writeSource(&out, "old", old, edit.OldSource.Line, same)
	writeSource(&out, "new", new, edit.NewSource.Line, same)
	if len(edit.Unreached) > 0 {
		fmt.Fprintf(&out, "lines of the new version that no input reached: %v\n", edit.Unreached)
	}
	if edit.Reason != "" {
		fmt.Fprintf(&out, "where the proof stopped: %s\n", edit.Reason)
	}
	for _, t := range earlier {
		fmt.Fprintf(&out, "earlier snippet %q: %s\n", t.Code, t.Summary())
	}
	return out.String()
}

func writeSource(out *strings.Builder, version string, lines []string, first, firstChange int) {
	fmt.Fprintf(out, "%s version:\n", version)
	from := max(min(firstChange-contextLines, len(lines)-mostLines), 0)
	for i, line := range lines[from:min(from+mostLines, len(lines))] {
		fmt.Fprintf(out, "%d| %s\n", first+from+i, strings.TrimSuffix(line, "\n"))
	}
}
