package python

import (
	"os/exec"
	"strings"
	"testing"

	"asbefore/internal/python/pyast"
)

// A kind or a field with no constant would arrive as 0, and two of them would share a fingerprint.
func TestAllThatTheParserAcceptsHasAConstant(t *testing.T) {
	list := grammarSource + "\nprint(*FIELDS)\nprint(*FIELDS.values())"
	printed, err := exec.CommandContext(t.Context(), Default(), "-I", "-S", "-c", list).Output()
	if err != nil {
		t.Fatal(err)
	}
	kinds, fields, _ := strings.Cut(string(printed), "\n")
	for kind := range strings.FieldsSeq(kinds) {
		if pyast.ParseKind(kind).String() != kind {
			t.Errorf("the kind %s has no constant", kind)
		}
	}
	neverSent := pyast.Names("type_comment type_ignores kind")
	for field := range strings.FieldsSeq(fields) {
		if !neverSent[field] && pyast.ParseFieldKind(field).String() != field {
			t.Errorf("the field %s has no constant", field)
		}
	}
}
