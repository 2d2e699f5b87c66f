package suite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
)

// probe is a place whose running is recorded: the start of a def, a statement, or the opening of a file.
// Its number is odd if it is part of a change. Otherwise both versions have it, under one number.
type probe struct {
	edit   *Edit
	hunk   int    // the run of changed statements that it is in, or that it follows; 0 if neither
	line   [2]int // the first and the last of its statement in the new version, without any block
	node   [sides]*pyast.Node
	reader *project.Callable // of a module's edit, if it is the start of one
	tests  int               // that have run it
	runs   int               // of variants
}

// fileProbes gives the numbers of one file's probes, by line.
type fileProbes struct {
	Entries map[int]int `json:"entries"`
	Lines   map[int]int `json:"lines"`
	Joins   map[int]int `json:"joins"`
}

type probes struct {
	byNumber map[int]*probe
	files    [sides]map[string]*fileProbes
	opened   map[string]int
	hunks    int
}

func isChanged(number int) bool { return number&1 == 1 }

func (p *probes) number(one *probe, changed bool) int {
	if p.byNumber == nil {
		p.byNumber, p.opened = map[int]*probe{}, map[string]int{}
		p.files = [sides]map[string]*fileProbes{{}, {}}
	}
	number := 2 * (len(p.byNumber) + 1)
	if changed {
		number++
		one.edit.changed = append(one.edit.changed, number)
	}
	p.byNumber[number] = one
	return number
}

func (p *probes) in(side int, c *project.Callable) *fileProbes {
	if p.files[side][c.Module.Path] == nil {
		p.files[side][c.Module.Path] = &fileProbes{map[int]int{}, map[int]int{}, map[int]int{}}
	}
	return p.files[side][c.Module.Path]
}

func (p *probes) add(e *Edit) {
	switch e.Name {
	case result.FileEdit:
		p.hunks++
		number := p.number(&probe{edit: e, hunk: p.hunks}, true)
		p.opened[e.Path] = number
	case result.ModuleEdit:
		for _, reader := range e.Readers {
			p.hunks++
			p.addEntry(e, reader, true).reader = reader[newSide]
		}
		for _, added := range e.Added {
			p.addCallable(e, [sides]*project.Callable{newSide: added})
		}
	case result.UpgradeEdit:
		p.addUsers(e)
	default:
		p.addCallable(e, e.Versions)
	}
}

// addEntry probes the start of a def, unless another edit has.
func (p *probes) addEntry(e *Edit, versions [sides]*project.Callable, changed bool) *probe {
	number := p.number(&probe{edit: e, hunk: p.hunks}, changed)
	for side, c := range versions {
		if c != nil && (e.Name != result.ModuleEdit || p.in(side, c).Entries[c.Node.Line] == 0) {
			p.in(side, c).Entries[c.Node.Line] = number
		}
	}
	return p.byNumber[number]
}

// reads reports whether the probe is the start of a reader that uses a name.
func (p *probe) reads(name string) bool {
	return p.reader != nil && edits.Mentions(p.reader.Node, name)
}

// statement is one without its blocks.
type statement struct {
	node *pyast.Node
	last int // line
	code string
}

// statementsOf returns a def's own header, and then all the statements in it.
func statementsOf(c *project.Callable) (all []statement) {
	if c == nil {
		return nil
	}
	var visit func(n *pyast.Node, depth int)
	visit = func(n *pyast.Node, depth int) {
		blocks, last := slices.Concat(n.Body(), n.Handlers(), n.Cases(), n.OrElse(), n.FinalBody()), n.EndLine
		if len(blocks) > 0 {
			last = max(syntax.FirstLine(cmp.Or(blocks[0].Pattern(), blocks[0]))-1, n.Line)
		}
		if n.Line > 0 && (!n.Is(pyast.Expr) || !n.Value().Is(pyast.Constant)) {
			var code strings.Builder
			for _, token := range pytoken.Code(strings.Join(c.Module.Lines(syntax.FirstLine(n), last), "\n")) {
				code.WriteString(strings.ReplaceAll(token.Text, "\n", " ") + " ")
			}
			all = append(all, statement{n, last, strings.Repeat(">", depth) + code.String()})
		}
		for _, inner := range blocks {
			visit(inner, depth+1)
		}
	}
	visit(c.Node, 0)
	return all
}

// addCallable pairs the statements of the two versions.
func (p *probes) addCallable(e *Edit, versions [sides]*project.Callable) {
	lists := [sides][]statement{statementsOf(versions[oldSide]), statementsOf(versions[newSide])}
	var texts [sides]strings.Builder
	for side, list := range lists {
		for _, one := range list[min(len(list), 1):] {
			texts[side].WriteString(one.code + "\n")
		}
	}
	// A default or a decorator may have changed, and an edit that changes no statement is about the whole callable.
	inHeader := len(lists[oldSide]) == 0 || len(lists[newSide]) == 0 ||
		texts[oldSide].String() == texts[newSide].String() ||
		lists[oldSide][0].code != lists[newSide][0].code
	p.hunks++
	p.addEntry(e, versions, inHeader)
	differ := diffmatchpatch.New()
	a, b, _ := differ.DiffLinesToRunes(texts[oldSide].String(), texts[newSide].String())
	at, follows := [sides]int{1, 1}, inHeader
	for _, diff := range differ.DiffMainRunes(a, b, false) {
		changed := diff.Type != diffmatchpatch.DiffEqual
		if changed && !follows {
			p.hunks++
		}
		for range diff.Text {
			var pair [sides]*statement
			absentFrom := [sides]diffmatchpatch.Operation{diffmatchpatch.DiffInsert, diffmatchpatch.DiffDelete}
			for side, absent := range absentFrom {
				if diff.Type != absent {
					pair[side] = &lists[side][at[side]]
					at[side]++
				}
			}
			p.addStatement(e, versions, pair, changed, follows && !changed)
			follows = changed
		}
	}
}

func (p *probes) addStatement(e *Edit, versions [sides]*project.Callable, pair [sides]*statement, changed, joins bool) {
	one := &probe{edit: e}
	if changed || joins {
		one.hunk = p.hunks
	}
	number := p.number(one, changed)
	for side, s := range pair {
		if s == nil {
			continue
		}
		one.node[side] = s.node
		if side == newSide {
			one.line = [2]int{syntax.FirstLine(s.node), s.last}
		}
		file, line := p.in(side, versions[side]), s.node.Line
		if s.node.Is(pyast.ExceptHandler) && changed { // it runs as its first statement does
			line = s.node.FirstOfBody().Line
		}
		if !isChanged(file.Lines[line]) {
			file.Lines[line] = number
		}
		if joins {
			file.Joins[line] = number
		}
		if project.IsDef(s.node) {
			file.Entries[line] = number
		}
	}
}

// editsIn returns the edits that have one of some probes.
func (p *probes) editsIn(numbers []int, onlyChanged bool) (found []*Edit) {
	for _, number := range numbers {
		one := p.byNumber[number]
		if one != nil && (isChanged(number) || !onlyChanged) && !slices.Contains(found, one.edit) {
			found = append(found, one.edit)
		}
	}
	return found
}

func (p *probes) countRun(numbers []int) {
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		p.byNumber[number].runs++
	}
	for _, e := range p.editsIn(numbers, false) {
		e.runs++
	}
}

// recordLines notes the lines of the new version that ran.
func (p *probes) recordLines(numbers []int) {
	for _, number := range numbers {
		if one := p.byNumber[number]; one != nil && one.line[0] > 0 && !one.edit.Ran[one.line[0]] {
			for line := one.line[0]; line <= one.line[1]; line++ {
				one.edit.Ran[line] = true
			}
		}
	}
}
