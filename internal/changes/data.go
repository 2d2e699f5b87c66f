package changes

import (
	"crypto/sha256"
	"io/fs"
	"slices"
	"strings"

	"asbefore/internal/project"
)

// The names of the two units of the kind data.
const (
	packaged = "packaged" // for code that can find its own package: all the files in packages, and the named ones
	named    = "named"    // for code that opens files: those whose names the project spells
)

// filesReadBy returns which of the project's data files something outside it may read, or "".
func filesReadBy(name string) string {
	top, _, _ := strings.Cut(name, ".")
	switch {
	case top == "pkgutil" || top == "pkg_resources" || top == "importlib_resources" || strings.HasPrefix(name, "importlib.resources"):
		return packaged
	case strings.HasSuffix(name, ".open") || fileModules[top]:
		return named
	}
	return ""
}

var fileModules = set("pathlib configparser sqlite3 shutil fileinput linecache zipfile")

// dataFiles prints what one side has in the files that either side counts.
func (s *scan) dataFiles(p *project.Project, which string) {
	list := (*project.Project).NamedData
	if which == packaged {
		list = (*project.Project).PackagedData
		s.link(data, nil, named)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(list(s.changes.old), list(s.changes.new))))) {
		content, err := fs.ReadFile(p.FS, file)
		s.write(sha256.Sum256(content), err == nil)
	}
}

func (c *Changes) dataChanged() bool {
	return c.expand(c.unit(data, nil, packaged)).changed || c.expand(c.unit(data, nil, named)).changed
}
