package pipeline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"asbefore/internal/result"
)

func TestARevisionThatDoesNotImportIsStillProved(t *testing.T) {
	const head = "import absent\nSTEPS = range(absent.LIMIT)\n\ndef f(n: int) -> int:\n"
	var folders []string
	for _, body := range []string{"    return n + n\n", "    return 2 * n\n"} {
		folders = append(folders, t.TempDir())
		if err := os.WriteFile(filepath.Join(folders[len(folders)-1], "m.py"), []byte(head+body), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	report, err := Run(t.Context(), Options{Args: folders, Unsandboxed: true, Timeout: 6 * DefaultTimeout})
	if err != nil {
		t.Fatal(err)
	}
	if r := report.Results[0]; r.Verdict != result.Proved || !strings.Contains(strings.Join(r.Notes, "\n"), "install absent") {
		t.Errorf("%+v", r)
	}
}
