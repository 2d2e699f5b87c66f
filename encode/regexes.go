package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyval"
	"asbefore/internal/regex"
)

// What a regex does is pure, so a prover can tell nothing of two that are spelled differently. Where the new version
// uses a constant pattern that the old one does not, the two are compared as automata, and the new version is lowered
// in terms of the old one's pattern, as far as they agree:
//
//	re.fullmatch(r"(?P<n>\d+)(px)?", s)["n"]  # is re.search(r"^(\d+)(?:px)?\Z", s)[1]
//
// The match itself stays another object, since it tells of its pattern.

// regexUses are what an encoding has learnt of the two versions' patterns.
type regexUses struct {
	old []regex.Use
	// texts are those on which a pattern of the new version differs from one of the old.
	texts []string
}

var (
	matchMethods = []regex.Method{regex.Match, regex.Search, regex.FullMatch}
	scanMethods  = []string{"sub", "subn", "split", "findall"}
	requireText  = pyop.Parse("re.compile('').match(a0)")
	matchType    = types.Join(types.NoneType, types.Of(types.Match))
)

// rivals returns the old version's uses for which one of the new version's may stand.
func (l *operations) rivals(use regex.Use) (rivals []regex.Use) {
	isKnown := slices.ContainsFunc(l.regexes.old, func(old regex.Use) bool {
		return old.Method == use.Method && old.Pattern.String() == use.Pattern.String()
	})
	if !isKnown && l.subject == l.pair.Old {
		l.regexes.old = append(l.regexes.old, use)
	} else if !isKnown {
		isOtherSort := func(old regex.Use) bool { return (old.Method == regex.Scan) != (use.Method == regex.Scan) }
		rivals = slices.DeleteFunc(slices.Clone(l.regexes.old), isOtherSort)
	}
	return rivals
}

// agree reports whether a group of a use always has the span of one of the old version's.
func (l *operations) agree(use regex.Use, group int, old regex.Use, oldGroup int) bool {
	use.Group, old.Group = group, oldGroup
	found := regex.Compare(l.python, old, use)
	if found.Text != nil && !slices.Contains(l.regexes.texts, found.Text.String()) {
		l.regexes.texts = append(l.regexes.texts, found.Text.String())
	}
	return found.Same
}

// useOf returns how a match was made, if that was by a constant pattern, from the start of the text.
func (l *operations) useOf(match *term.Term) (use regex.Use, ok bool) {
	if match.Op != term.OpPure || match.Operation.Kind != pyop.KindMethod || len(match.Args) != 3 {
		return use, false
	}
	use = regex.Use{Pattern: l.constants[match.Args[0]], Method: regex.Method(match.Operation.Name)}
	return use, use.Pattern.Kind == pyval.KindPattern && slices.Contains(matchMethods, use.Method) &&
		match.Args[2] == Int(term.Int(0)).Term
}

// rematch returns what another use gives for the text of a match.
func rematch(match *term.Term, use regex.Use) *term.Term {
	op := pyop.Method(string(use.Method)).Of(2)
	return term.Pure(op, term.ValSort, term.FromPython(use.Pattern), match.Args[1], match.Args[2])
}

// relateMatch states that a pattern finds a match just if one of the old version's does.
func (l *operations) relateMatch(match *term.Term) {
	use, ok := l.useOf(match)
	if !ok {
		return
	}
	for _, old := range l.rivals(use) {
		if l.agree(use, regex.NoGroup, old, regex.NoGroup) {
			l.assume(term.Eq(term.Is(term.TagNone, match), term.Is(term.TagNone, rematch(match, old))))
		}
	}
}

// knownGroup restates the operands of group, start or end by the group's number, in the old version's pattern if that
// has the same group. It returns nil unless the group surely exists.
func (l *operations) knownGroup(match, which Value) []Value {
	made := l.box(match)
	use, ok := l.useOf(made.Term)
	if !ok {
		return nil
	}
	names := regex.Names(l.python, use.Pattern)
	group, exists := smallOf(which)
	if name, _ := StringOf(which); name != "" {
		group, exists = slices.Index(names, name), true
	}
	if !exists || group < 0 || group >= len(names) {
		return nil
	}
	for _, old := range l.rivals(use) {
		if !l.agree(use, regex.NoGroup, old, regex.NoGroup) {
			continue
		}
		for _, other := range likeliestGroups(regex.Names(l.python, old.Pattern), names[group], group) {
			if l.agree(use, group, old, other) {
				return []Value{Scalar{made.Type, rematch(made.Term, old)}, Int(term.Int(int64(other)))}
			}
		}
	}
	return []Value{made, Int(term.Int(int64(group)))}
}

// likeliestGroups lists the numbers of some groups, with that of the same name and that of the same number first.
func likeliestGroups(names []string, name string, number int) (groups []int) {
	for _, isLikely := range []func(int) bool{
		func(i int) bool { return name != "" && names[i] == name },
		func(i int) bool { return i == number },
		func(int) bool { return true },
	} {
		for i := range names {
			if isLikely(i) && !slices.Contains(groups, i) {
				groups = append(groups, i)
			}
		}
	}
	return groups
}

// eachGroup is match.groups(), or nil if their number is not known or is large.
func (l *operations) eachGroup(match Value) Value {
	use, ok := l.useOf(l.box(match).Term)
	if !ok {
		return nil
	}
	count := len(regex.Names(l.python, use.Pattern))
	if count == 0 || count > mostUnrolled {
		return nil
	}
	groups := Tuple()
	for i := range int64(count - 1) {
		groups.items = append(groups.items, l.callModel("group", match, Int(term.Int(i+1))))
	}
	return groups
}

// scanningPattern returns the old version's pattern, if that splits and replaces just as the given one does.
func (l *operations) scanningPattern(pattern Value, method string, args []Argument) Value {
	use := regex.Use{Pattern: l.constants[l.box(pattern).Term], Method: regex.Scan}
	mayShowMatch := (method == "sub" || method == "subn") &&
		(len(args) == 0 || !args[0].IsPositional() || l.typeOf(args[0].value).Kind != types.Str)
	if use.Pattern.Kind != pyval.KindPattern || !slices.Contains(scanMethods, method) || mayShowMatch {
		return pattern
	}
	for _, old := range l.rivals(use) {
		names := regex.Names(l.python, use.Pattern)
		same := names != nil && slices.Equal(names, regex.Names(l.python, old.Pattern))
		for group := range names {
			same = same && l.agree(use, group, old, group)
		}
		if same {
			return l.constant(old.Pattern)
		}
	}
	return pattern
}

// matchUnknown is match, search or fullmatch on arguments that no model fits.
// Whatever re accepts is a str, perhaps of a subclass, whose characters never change.
func (l *operations) matchUnknown(pattern Value, method string, args []Argument) Value {
	shape, values := unzip(args)
	if len(args) != 1 || !args[0].IsPositional() || l.typeOf(values[0]).Kind != types.Unknown {
		return l.performAs(matchType, pyop.Method(method).With(shape...), slices.Insert(values, 0, pattern)...)
	}
	l.perform(requireText, values[0])
	if l.st.dead {
		return Never
	}
	bound := map[string]Value{"pattern": pattern, "string": values[0]}
	return l.runModel(l.models.defs["matched"], pyop.Method(method), bound)
}
