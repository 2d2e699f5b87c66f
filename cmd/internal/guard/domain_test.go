package guard

import (
	"slices"
	"testing"

	"asbefore/internal/analysis/project/projecttest"
)

func TestAGuardChecksEachAttributeWhoseTypeAProofAssumes(t *testing.T) {
	const source = `
class Box:
    def __init__(self, size: int, anything, mode: str = None):
        self.size, self.anything, self.mode, self.later = size, anything, mode, None
class Crate(Box):
    def nail(self): self.nails = 4
`
	var found []string
	for _, field := range fieldsOf(projecttest.Load(t, source).Module("m.py").Classes()[0]) {
		found = append(found, field.Name+": "+field.Type.String())
	}
	if want := []string{"size: int", "mode: str | None", "nails: int"}; !slices.Equal(found, want) {
		t.Errorf("it checks %q", found)
	}
}
