package edits

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
)

// findRenamedFiles pairs each file that is gone with the added file that shares most of its lines, if one shares half.
func (l *Ledger) findRenamedFiles() {
	l.renamed = [2]map[string]string{{}, {}}
	gone, added := l.oneSided(0), l.oneSided(1)
	if len(gone) == 0 {
		return
	}
	holders := map[string][]int{} // for each line, the added files that have it
	sizes := make([]int, len(added))
	for i, file := range added {
		for line := range lineSet(l.new, file) {
			holders[line] = append(holders[line], i)
			sizes[i]++
		}
	}
	for _, old := range gone {
		lines, shared := lineSet(l.old, old), make([]int, len(added))
		for line := range lines {
			for _, i := range holders[line] {
				shared[i]++
			}
		}
		best, bestScore := "", 0.5
		for i, file := range added {
			score := float64(shared[i])/float64(max(len(lines), sizes[i], 1)) + pathBonus(old, file)
			if score > bestScore && l.renamed[1][file] == "" && l.old.IsTest(old) == l.new.IsTest(file) {
				best, bestScore = file, score
			}
		}
		if best != "" {
			l.renamed[0][old], l.renamed[1][best] = best, old
		}
	}
}

// oneSided returns the files that the other side lacks.
func (l *Ledger) oneSided(side int) []string {
	return slices.DeleteFunc(slices.Clone(l.edited[side]), func(file string) bool {
		return has(l.sides()[1-side].Paths(), file)
	})
}

func lineSet(p *project.Project, file string) map[string]bool {
	source, _ := p.Source(file) // Compare has read it
	lines := map[string]bool{}
	for line := range strings.Lines(source) {
		if line = strings.TrimSpace(line); line != "" {
			lines[line] = true
		}
	}
	return lines
}

// pathBonus favours a move into or out of a folder such as src, a module that became a package, and a kept file name.
func pathBonus(a, b string) float64 {
	a, b = "/"+strings.Replace(a, "/__init__.py", ".py", 1), "/"+strings.Replace(b, "/__init__.py", ".py", 1)
	switch {
	case a == b || "/src"+a == b || a == "/src"+b:
		return 2
	case path.Base(a) == path.Base(b):
		return 0.25
	}
	return 0
}
