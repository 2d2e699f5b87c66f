package contract

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/nearest"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// Intent is a line that tells a model what a callable is for. It claims nothing.
type Intent struct {
	Kind string // "intent" or "equation"
	Text string
}

// comment is one clause in comments, which may go on over several lines.
type comment struct {
	word  string
	pos   Pos // of the word
	rest  source
	start int // the offset of its first "#"
	end   int
	// before and next are the code around it, and are zero at the ends of the file.
	before, next pytoken.Token
}

var (
	plainWords = []string{
		"verified", "requires", "ensures", "ghost_ensures", "invariant", "decreases", "proof", "spec", "intent",
		"equation",
	}
	// commonWords are also usual as the names of variables and decorators, so they take more to count as a clause.
	commonWords = []string{"cost", "modifies", "predicate", "lock", "rely", "guarantee"}
	clauseWords = slices.Concat(plainWords, commonWords)
	clauseStart = regexp.MustCompile(`^#(?:\s*@[\s\p{Zs}]*(\w*)|\s*proofside\s+(\w+)\s*:)`)
	// spacedMark is what formatters make of "#@". A decorator in a comment starts in the same way.
	spacedMark  = regexp.MustCompile(`^#\s+@( ?)`)
	commentMark = regexp.MustCompile(`#\s*(?:@|proofside)`)
	blankLine   = regexp.MustCompile(`\n[ \t\f]*\n`)
)

func (c comment) isSpec() bool { return c.word == "spec" || c.word == "predicate" }

func (c comment) isProse() bool { return c.word == "intent" || c.word == "equation" }

// looksLikeClause tells a clause, even a misspelt one, from a decorator in a comment or another tool's mark.
func (r *reading) looksLikeClause(c comment) bool {
	_, after, _ := strings.Cut(r.text.text[c.start:c.end], "@")
	spaced := strings.HasPrefix(after, " ")
	if slices.Contains(commonWords, c.word) {
		return spaced && strings.HasPrefix(c.rest.text, " ") && len(pytoken.Code(c.rest.text)) > 0
	}
	if slices.Contains(plainWords, c.word) {
		return spaced || !strings.HasPrefix(c.rest.text, "(") && !strings.HasPrefix(c.rest.text, ".")
	}
	return spaced && slices.ContainsFunc(plainWords, func(word string) bool {
		return strings.HasPrefix(c.word, word[:4]) && len(c.word) <= len(word)+1 && len(word) > 6
	})
}

// isMeant is false for a comment that starts with "# @" and is not plainly a clause.
func (r *reading) isMeant(c comment) bool {
	mark := spacedMark.FindStringSubmatch(r.text.text[c.start:c.end])
	return mark == nil || r.looksLikeClause(c) && (mark[1] != "" || !r.lenient)
}

// goesOn reports whether a bracket is open.
func (c comment) goesOn() bool { return hasOpenBracket(c.rest.text) && !c.isProse() }

func hasOpenBracket(text string) bool {
	depth := 0
	for _, t := range pytoken.All(text) {
		depth += t.Nesting()
	}
	return depth > 0
}

// MayHaveComments reports whether a module's text may have a clause in a comment.
func MayHaveComments(text string) bool { return commentMark.MatchString(text) }

func (r *reading) findComments() (found []comment) {
	if !MayHaveComments(r.text.text) {
		return nil
	}
	var before pytoken.Token
	waiting := 0 // the first comment whose next is not yet known
	for _, t := range pytoken.All(r.text.text) {
		if t.Kind != pytoken.Comment {
			for before = t; waiting < len(found); waiting++ {
				found[waiting].next = t
			}
			continue
		}
		match := clauseStart.FindStringSubmatchIndex(t.Text)
		if match == nil {
			continue
		}
		line, word := r.slice(t.At, t.End()), max(match[2], match[4])
		c := comment{
			word: t.Text[word:max(match[3], match[5])], pos: line.at(word), rest: line.from(match[1]), start: t.At,
			end: t.End(), before: before,
		}
		if last := len(found) - 1; last >= waiting && found[last].goesOn() && !r.startsClause(c) {
			found[last].rest = found[last].rest.join(line.from(strings.IndexByte(t.Text, '@') + 1))
			found[last].end = c.end
		} else if r.isMeant(c) {
			found = append(found, c)
		}
	}
	return found
}

// startsClause tells a new clause from the next line of one that left a bracket open.
func (r *reading) startsClause(c comment) bool {
	next, _ := pytoken.Next(c.rest.text, 0)
	return slices.Contains(plainWords, c.word) && (next.IsIdentifier() || c.isProse())
}

// takeSpecs splits off the spec functions, each with the decreases clause that follows it.
func (r *reading) takeSpecs(comments []comment) (specs []specText, rest []comment) {
	for i, c := range comments {
		switch {
		case c.isSpec() && c.start > 0 && r.text.text[c.start-1] != '\n':
			r.problems.add(c.pos, "a spec function belongs at the module's level, at the start of a line")
		case c.isSpec():
			specs = append(specs, specText{definition: c.rest, predicate: c.word == "predicate"})
		case c.word == "decreases" && i > 0 && comments[i-1].isSpec() && comments[i-1].end+1 == c.start &&
			specs != nil:
			specs[len(specs)-1].decreases = []source{c.rest}
		default:
			rest = append(rest, c)
		}
	}
	return specs, rest
}

// places indexes a module's statements by where they lie.
type places struct {
	starting map[int]*pyast.Node
	ending   map[int][]*pyast.Node // from the outermost
	heads    map[int]*pyast.Node   // defs, by the line of the def and of each decorator
}

func statements(root *pyast.Node, visit func(*pyast.Node)) {
	root.Walk(func(n *pyast.Node) bool {
		for _, field := range pyast.Blocks {
			for _, child := range n.List(field) {
				if !n.Is(pyast.Lambda, pyast.IfExp) {
					visit(child)
				}
			}
		}
		return true
	})
}

func (r *reading) findPlaces() places {
	p := places{map[int]*pyast.Node{}, map[int][]*pyast.Node{}, map[int]*pyast.Node{}}
	statements(r.module.Tree, func(n *pyast.Node) {
		if n.Is(pyast.If) && strings.HasPrefix(r.of(n).text, "elif") {
			return
		}
		start := r.start(n)
		if first := n.FirstDecorator(); first != nil {
			start = strings.LastIndexByte(r.text.text[:r.start(first)], '@')
		}
		p.starting[start], p.ending[n.EndLine] = n, append(p.ending[n.EndLine], n)
		if project.IsDef(n) {
			for _, head := range append([]*pyast.Node{n}, n.Decorators()...) {
				p.heads[head.Line] = n
			}
			p.heads[r.at(start).Line] = n
		}
	})
	return p
}

func (r *reading) isTrailing(c comment) bool {
	return c.before.Text != "" && !strings.Contains(r.text.text[c.before.End():c.start], "\n")
}

// defBelow returns the def in whose contract block a comment stands, or nil.
func (r *reading) defBelow(p places, c comment) *pyast.Node {
	if c.next.Text == "" || r.isTrailing(c) || blankLine.MatchString(r.text.text[c.end:c.next.At]) {
		return nil
	}
	return p.heads[r.at(c.next.At).Line]
}

// anchorOf finds the point at which a comment stands.
// Its indentation tells which of the blocks that end there it is in.
func (r *reading) anchorOf(p places, c comment) anchor {
	ended := p.ending[r.at(c.before.End()).Line]
	if len(ended) == 0 || c.before.Text == "" {
		return anchor{statement: p.starting[c.next.At]}
	}
	last := ended[0]
	for _, n := range ended {
		if r.block(n)[0].Col < r.at(c.start).Col {
			last = n
		}
	}
	return r.following(last)
}

func (r *reading) attach(comments []comment) {
	if len(comments) == 0 {
		return
	}
	p := r.places()
	for _, c := range comments {
		def := r.defBelow(p, c)
		switch {
		case !slices.Contains(clauseWords, c.word):
			r.problems.add(c.pos, "unknown clause %q%s", c.word,
				nearest.Hint(c.word, clauseWords, "after #@ comes one of "+strings.Join(clauseWords, ", ")))
		case threadWords[c.word]: // they are read together
		case r.classOf(p, c) != nil: // it is read for each callable that must keep it
		case c.word == "invariant" || c.word == "proof" || c.word == "decreases" && def == nil:
			r.attachInBody(c, r.anchorOf(p, c))
		case def == nil:
			r.problems.add(c.pos,
				"this %s line is attached to nothing; put it directly above a def, with no blank line between", c.word)
		default:
			r.draftOf(def).apart(func() { r.draftOf(def).headClause(c) })
		}
	}
}

func (d *draft) headClause(c comment) {
	switch c.word {
	case "verified":
		if extra := pytoken.Code(c.rest.text); len(extra) > 0 {
			d.problems.add(c.rest.at(extra[0].At), "nothing may follow verified")
		}
		d.Verified = true
	case "requires":
		d.require(d.before(), c.rest)
	case "ensures", "ghost_ensures":
		d.ensure(d.after(), c.rest)
	case "decreases":
		d.decreases(c.rest)
	case "cost":
		d.cost(c.rest)
	case "modifies":
		d.modifies(c.rest)
	default:
		intent := Intent{c.word, strings.TrimSpace(strings.TrimPrefix(c.rest.text, ":"))}
		if intent.Text == "" {
			d.problems.add(c.pos, "this %s line is empty", c.word)
		}
		d.intents = append(d.intents, intent)
		if c.word == "equation" {
			d.equation = c.pos
		}
	}
}

func (r *reading) attachInBody(c comment, at anchor) {
	var d *draft
	var loop *pyast.Node
	if at.statement != nil && project.IsDef(at.statement.In.Node) {
		d, loop = r.draftOf(at.statement.In.Node), r.loopOf(at.statement)
	}
	first := loop != nil && at == anchor{statement: loop.FirstOfBody()}
	switch {
	case c.word == "proof" && d != nil && !r.isTrailing(c):
		d.apart(func() { d.proof(at, c.rest) })
	case c.word == "proof":
		r.problems.add(c.pos,
			"this proof line is attached to nothing; put it on a line of its own, between the statements of a function")
	case c.word == "invariant" && first:
		d.apart(func() { d.invariant(loop, c.rest) })
	case c.word == "invariant":
		r.problems.add(c.pos, "this invariant line is attached to nothing; "+
			"put it in the first lines inside the body of a function's loop, or of a class")
	case first || loop != nil && (at.after || !isLoop(at.statement)):
		d.apart(func() { d.loopDecreases(loop, c.rest) })
	default:
		r.problems.add(c.pos, "this decreases line is attached to nothing; put it directly above a def, "+
			"or in the first lines inside a loop's body")
	}
}
