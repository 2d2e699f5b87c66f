package main

import (
	"fmt"
	"regexp"

	"asbefore/tools/internal/mutation"
)

// pair is two versions of a module, and the callable to compare.
type pair struct {
	path, name, old, new string
	// meets narrows the search, as --assume does, to inputs that meet the condition under which the pair is proved.
	meets []string
}

var (
	nameLine  = regexp.MustCompile(`(?m)^name: (\S+)`)
	meetsLine = regexp.MustCompile(`(?m)^meets: (.+)`)
)

func readPairs(roots []string) (pairs []pair, err error) {
	archives, err := mutation.Read(roots)
	for _, a := range archives {
		name := nameLine.FindStringSubmatch(a.Comment)
		if name == nil || a.Files["old.py"] == "" || a.Files["new.py"] == "" {
			return nil, fmt.Errorf("%s needs a line \"name: CALLABLE\", an old.py and a new.py", a.Path)
		}
		p := pair{path: a.Path, name: name[1], old: a.Files["old.py"], new: a.Files["new.py"]}
		for _, line := range meetsLine.FindAllStringSubmatch(a.Comment, -1) {
			p.meets = append(p.meets, line[1])
		}
		pairs = append(pairs, p)
	}
	return pairs, err
}
