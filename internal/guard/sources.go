package guard

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/project"
)

// Sources are the files whose change makes a guard module stale.
type Sources struct {
	// Modules start with that of a subject.
	Modules []*project.Module
	// Files are overlays, sidecars and the like: their bytes, by their paths from the first module's folder.
	Files map[string]string
}

// digest is that of support.py: a byte order mark, the kind of line ending and those at the very end do not count.
func digest(data string) string {
	data = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(data, "\ufeff"))
	return fmt.Sprintf("'%x'", sha256.Sum256([]byte(strings.TrimRight(data, "\n"))))
}

func (m *module) checkSources(out *lines, sources Sources) {
	out.add("\nCHANGED = %s(\n    modules={", m.own("changed"))
	for _, source := range sources.Modules {
		data, err := source.Project.Source(source.Path)
		if err != nil && m.err == nil {
			m.err = fmt.Errorf("cannot read %s: %w; check its permissions", source.Path, err)
		}
		out.add("        %s: %s,", quote(source.Name), digest(data))
	}
	out.add("    },\n    files={")
	for _, path := range slices.Sorted(maps.Keys(sources.Files)) {
		out.add("        %s: %s,", quote(path), digest(sources.Files[path]))
	}
	out.add("    },\n)\nif CHANGED:")
	if m.Fallback {
		out.add("    %s(%s(CHANGED))", m.own("warn"), m.own("stale"))
	} else {
		out.add("    raise %s(CHANGED)", m.own("stale"))
	}
}
