package witness

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"asbefore/internal/python/pytoken"
	"asbefore/witness/worker"
)

// This file splits what differs in one run into things that a snippet can show apart, and says in what way each does.

const mostAspects = 40 // facts of one run that are considered for a witness of their own

// itemize gives each item of a returned tuple of literals a fact of its own, as the items of other tuples have.
func itemize(facts map[worker.FactKey]string) {
	for key, text := range maps.Clone(facts) {
		literal, isTuple := strings.CutPrefix(text, "tuple(")
		if !isTuple || key.Channel != worker.Value || key.IsClassData() || len(literal) > 1000 {
			continue
		}
		var items []string
		depth, start := 0, 0
		for _, t := range pytoken.Code(literal) {
			if depth += t.Nesting(); depth < 0 || depth == 0 && t.Text == "," {
				items, start = append(items, strings.TrimSpace(literal[start:t.At])), t.End()
			}
		}
		items = slices.DeleteFunc(items, func(item string) bool { return item == "" })
		facts[key] = fmt.Sprint("tuple of ", len(items))
		for i, item := range items {
			facts[worker.FactKey{Channel: key.Channel, View: key.View, Rest: fmt.Sprintf("%s[%d]", key.Rest, i)}] = item
		}
	}
}

func (f fact) path() string { return f.key.View + f.key.Rest }

// holds reports whether another fact is about a part of this one's value.
func (f fact) holds(other fact) bool {
	rest, within := strings.CutPrefix(other.path(), f.path())
	return f.channel == other.channel && within && rest != "" && strings.ContainsAny(rest[:1], ".[")
}

var (
	attributeStep = regexp.MustCompile(`\.\w+$`)
	lastStep      = regexp.MustCompile(`\[('\w+'|\d+)\]$`)
	subscripts    = regexp.MustCompile(`^(\[('\w+'|\d+)\])+$`)
)

// fieldOf returns the attribute, the place in a tuple or the key that a fact is about. It returns "" for the whole
// value, and for an item whose index or key is only data.
func (s *Search) fieldOf(r run, key worker.FactKey) string {
	step := lastStep.FindString(key.Rest)
	if step == "" {
		return attributeStep.FindString(key.View)
	}
	parent := key
	parent.Rest = strings.TrimSuffix(key.Rest, step)
	name, text := word.FindString(step), s.subject.Module.Text
	isWritten := len(name) > 1 && (strings.Contains(text, `"`+name+`"`) || strings.Contains(text, "'"+name+"'"))
	if strings.HasPrefix(r.old.Facts[parent], "tuple") || strings.HasPrefix(step, "['") && isWritten {
		return step
	}
	return attributeStep.FindString(key.View)
}

// aspects returns a difference and then, if it counts, each other thing that differs in its run. Where another edit may
// change the rest of a value, a field of it is shown alone.
func (s *Search) aspects(d difference) []difference {
	all := []difference{d}
	if d.relevance != reportable {
		return all
	}
	facts := append([]fact{d.facts[0]}, d.others...)
	facts = facts[:min(len(facts), mostAspects)]
	for _, f := range facts[1:] {
		f.field = s.fieldOf(d.run, f.key)
		repeats := func(known difference) bool {
			first := known.facts[0]
			return first.channel == f.channel && first.field == f.field || first.old == f.old && first.new == f.new
		}
		follows := func(whole fact) bool {
			bothDicts := strings.HasPrefix(whole.old, "dict[") && strings.HasPrefix(whole.new, "dict[")
			return whole.holds(f) && (f.oneSide || !bothDicts)
		}
		if f.channel != worker.PrivateState && !slices.ContainsFunc(all, repeats) &&
			!slices.ContainsFunc(facts, follows) {
			other := d
			other.kind, other.facts, other.others, other.secondary = kindOf(f.channel), []fact{f}, nil, true
			all = append(all, other)
		}
	}
	for i, one := range all {
		first := one.facts[0]
		isField := strings.HasPrefix(first.field, "[") && subscripts.MatchString(first.key.Rest) && !first.oneSide
		if isField && first.view == first.key.View && (s.isBroad() || d.isolated || len(all) > 1) {
			first.view = first.path()
			all[i].facts = append([]fact{first}, one.facts...)
		}
	}
	return all
}

// way is the same for differences of one class that show in the same field, between the same sorts of value.
func (d *difference) way() string {
	f := d.facts[0]
	if f.channel.IsOutput() {
		return d.class()
	}
	return fmt.Sprintln(d.class(), d.old.Error, d.new.Error, f.field, typeOf(f.old), typeOf(f.new))
}

// typeOf names the class of a fact's value, or the value if it is None, True or False.
func typeOf(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".en") {
		return "float"
	} else if strings.IndexAny(text, `'"`) == 0 {
		return "str"
	}
	return sortOf.FindString(text)
}

// A manner is a set of signs of how two values differ: which number is the greater, or which sorts of character one
// text has more of than the other.
type manner uint16

const (
	letters manner = 1 << iota
	digits
	blanks
	punctuation
	magnitude
	signsOfOneSide = iota
)

var character = regexp.MustCompile(`\\(x..|u....|U........|.)|(?s:.)`)

func (f fact) manner() (m manner) {
	old, oldErr := strconv.ParseFloat(f.old, 64)
	new, newErr := strconv.ParseFloat(f.new, 64)
	if oldErr == nil && newErr == nil {
		if old > new {
			return magnitude
		}
		return magnitude << signsOfOneSide
	}
	surplus := map[string]int{}
	for side, text := range [sides]string{f.old, f.new} {
		for _, c := range character.FindAllString(text, 2000) {
			surplus[c] += 1 - 2*side
		}
	}
	for c, count := range surplus {
		sign := punctuation
		switch r := []rune(c)[0]; {
		case r == '\\' && c != `\\` && c != `\'` || unicode.IsSpace(r):
			sign = blanks
		case unicode.IsLetter(r):
			sign = letters
		case unicode.IsDigit(r):
			sign = digits
		}
		if count > 0 {
			m |= sign
		} else if count < 0 {
			m |= sign << signsOfOneSide
		}
	}
	return m
}
