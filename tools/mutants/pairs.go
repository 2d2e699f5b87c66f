package main

import (
	"fmt"
	"regexp"

	"asbefore/tools/internal/mutation"
)

// pair is two versions of a module, and the callable to compare.
type pair struct{ path, name, old, new string }

var nameLine = regexp.MustCompile(`(?m)^name: (\S+)`)

func readPairs(roots []string) (pairs []pair, err error) {
	archives, err := mutation.Read(roots)
	for _, a := range archives {
		name := nameLine.FindStringSubmatch(a.Comment)
		if name == nil || a.Files["old.py"] == "" || a.Files["new.py"] == "" {
			return nil, fmt.Errorf("%s needs a line \"name: CALLABLE\", an old.py and a new.py", a.Path)
		}
		pairs = append(pairs, pair{a.Path, name[1], a.Files["old.py"], a.Files["new.py"]})
	}
	return pairs, err
}
