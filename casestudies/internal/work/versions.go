package work

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// versionParts splits off a prefix such as "v" or "boto3-", the numbers, and what follows them.
	versionParts = regexp.MustCompile(`^(.*?)(\d+(?:\.\d+)+|\d+$)(.*)$`)
	suffixPart   = regexp.MustCompile(`([a-z]*)[._-]?(\d+)|([a-z]+)`)
	// stages puts what comes before a release below zero. Any other suffix, such as "post", comes after it.
	stages = map[string]int{
		"dev": -4,
		"a":   -3, "alpha": -3,
		"b": -2, "beta": -2,
		"c": -1, "rc": -1, "pre": -1, "preview": -1,
	}
)

// compareVersions orders tags as Python orders versions: 1.9 before 1.10rc1, and that before 1.10.
func compareVersions(a, b string) int {
	numbersA, suffixA := splitVersion(a)
	numbersB, suffixB := splitVersion(b)
	return cmp.Or(slices.Compare(numbersA, numbersB), slices.Compare(suffixA, suffixB), cmp.Compare(a, b))
}

func splitVersion(name string) (numbers, suffix []int) {
	match := versionParts.FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return nil, nil
	}
	for digits := range strings.SplitSeq(match[2], ".") {
		n, _ := strconv.Atoi(digits) // one that is too large becomes the largest
		numbers = append(numbers, n)
	}
	for len(numbers) > 1 && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	for _, part := range suffixPart.FindAllStringSubmatch(match[3], -1) {
		n, _ := strconv.Atoi(part[2])
		suffix = append(suffix, cmp.Or(stages[part[1]+part[3]], 1), n)
	}
	return numbers, append(suffix, 0)
}

// Step says how far apart a pair's names put it: "major", "minor" or "patch" by the first number
// that differs, "commit" for one that is named by its hash, and otherwise "other".
func (p Pair) Step() string {
	if len(p.New.Revision) >= 7 && strings.HasPrefix(p.New.Commit, p.New.Revision) {
		return "commit"
	}
	old, _ := splitVersion(p.Old.Revision)
	next, _ := splitVersion(p.New.Revision)
	dotted := strings.Contains(p.Old.Revision, ".") && strings.Contains(p.New.Revision, ".")
	if !dotted || old == nil || next == nil || slices.Equal(old, next) {
		return "other"
	}
	old, next = append(old, 0, 0), append(next, 0, 0)
	switch {
	case old[0] != next[0]:
		return "major"
	case old[1] != next[1]:
		return "minor"
	}
	return "patch"
}
