package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// difference is one thing that two runs of a variant disagree on.
type difference struct {
	observation // of the old version
	// view and rest lead from the observed value, "$", to the part that differs. Both are "" for a statement's outcome.
	view, rest string
	// shape is the same for differences that look alike, and sort also tells apart the changed code that ran.
	shape, sort string
}

// isOfAttribute reports whether it lies in a named part of an object.
func (d difference) isOfAttribute() bool { return strings.Contains(d.view+d.rest, ".") }

const (
	mostDifferences = 12
	mostOfOneValue  = 3
)

// starved are the errors that say nothing of behaviour.
var starved = []string{"RecursionError", "MemoryError"}

// differences compares all that both runs observed. A difference in the set-up does not hide a later one.
func differences(run pair) (found []difference) {
	type key struct {
		kind, place string
		visit       int
	}
	others := map[key]observation{}
	for _, o := range run[newSide].Observations {
		others[key{o.Kind, o.Place, o.Visit}] = o
	}
	var changed []int
	raisedOtherwise := false
	for _, old := range run[oldSide].Observations {
		new, inBoth := others[key{old.Kind, old.Place, old.Visit}]
		if ran := slices.Concat(old.Changed, new.Changed); len(ran) > 0 {
			changed = slices.Compact(slices.Sorted(slices.Values(ran)))
		}
		isAftermath := raisedOtherwise && len(old.Changed)+len(new.Changed) == 0
		if !inBoth || isAftermath || len(found) >= mostDifferences {
			continue
		}
		raises := [sides]string{old.Outcome.Raises, new.Outcome.Raises}
		if slices.Contains(starved, raises[oldSide]) {
			break
		}
		own := differingFacts(old, new)
		if raises[oldSide] != raises[newSide] {
			raisedOtherwise = true
			own = []difference{{observation: old, shape: raises[oldSide] + ">" + raises[newSide]}}
		}
		for _, d := range own {
			d.sort = fmt.Sprint(d.shape, changed)
			if !slices.ContainsFunc(found, func(other difference) bool { return other.sort == d.sort }) {
				found = append(found, d)
			}
		}
		if raises[oldSide] != raises[newSide] && (raises[oldSide] == "" || raises[newSide] == "") &&
			slices.ContainsFunc(run[oldSide].Observations, isUnbound) !=
				slices.ContainsFunc(run[newSide].Observations, isUnbound) {
			break // what follows lacks the statement's result
		}
	}
	return found
}

func isUnbound(o observation) bool {
	return o.Outcome.Raises == "UnboundLocalError" || o.Outcome.Raises == "NameError"
}

var (
	subscripts = regexp.MustCompile(`\[[^\]]*\]+`)
	variable   = regexp.MustCompile(`^((?:\w+\()*)[$\w]+`)
)

func differingFacts(old, new observation) (found []difference) {
	var keys []string
	for key, text := range old.Facts {
		other, inBoth := new.Facts[key]
		isShared := strings.HasPrefix(key, "shared")
		if inBoth && other != text || !inBoth && (isShared || isGone(key, new)) {
			keys = append(keys, key)
		}
	}
	for key := range new.Facts {
		if _, inBoth := old.Facts[key]; !inBoth && strings.HasPrefix(key, "shared") {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int {
		if len(a) != len(b) {
			return len(a) - len(b)
		}
		return strings.Compare(a, b)
	})
	for _, key := range keys {
		parts := strings.SplitN(key, "\t", 3)
		d := difference{observation: old, view: parts[1], rest: parts[2]}
		if strings.HasPrefix(d.rest, " ") { // a remark, and no part of the path
			d.rest = ""
		}
		path := subscripts.ReplaceAllString(variable.ReplaceAllString(d.view+d.rest, "$1"), "[]")
		d.shape = path[strings.LastIndexByte(path, '.')+1:] + class(old.Facts[key]) + class(new.Facts[key])
		isNew := !slices.ContainsFunc(found, func(other difference) bool { return other.shape == d.shape })
		if d.view != "" && isNew && len(found) < mostOfOneValue {
			found = append(found, d)
		}
	}
	return found
}

// isGone reports whether a fact is about an attribute that the new version's object lacks.
func isGone(key string, new observation) bool {
	const roomy = 60 // with more facts, the walk may have stopped before it
	at := strings.LastIndexByte(key, '.')
	if at < 0 || len(new.Facts) > roomy || !strings.HasPrefix(key, "value") || !strings.HasSuffix(key, "\t") {
		return false
	}
	_, hasHolder := new.Facts[key[:at]+"\t"]
	return hasHolder
}

// class tells a fact's text from those of other types, and an empty value from a full one.
func class(text string) string {
	switch {
	case len(text) <= 2 || text == "None" || text == "True" || text == "False" || strings.HasPrefix(text, "raises "):
		return " " + strings.Trim(text, "123456789")
	case strings.ContainsAny(text[:1], "-0123456789"):
		return " " + strings.Trim(text, "-0123456789")
	}
	return " " + text[:1]
}
