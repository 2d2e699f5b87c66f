package pyop

import (
	"regexp"
	"strconv"
	"strings"

	"asbefore/internal/python/pytoken"
)

const identifier = `[\pL_][\pL\pN\pM_]*`

var (
	calleeAndTail = regexp.MustCompile(`(?s)^(` + identifier + `(?:\.` + identifier + `)*)(\(.*)$`)
	oneArg        = regexp.MustCompile(`^(?:(` + identifier + `)=|(\*{0,2}))a\d+$`)
	bareCallee    = regexp.MustCompile(`^[\w.]+$`)
	// names gives what may stand for $ in each form.
	names = map[Kind]*regexp.Regexp{
		KindAttribute:    regexp.MustCompile(`^` + identifier + `$`),
		KindSetAttribute: regexp.MustCompile(`^` + identifier + `$`),
		KindBinary:       regexp.MustCompile(`^([-+*/%@&|^<>=!]+|is)$`),
		KindUnary:        regexp.MustCompile(`^[-+~]$`),
		KindInPlace:      regexp.MustCompile(`^(add|sub|mul|matmul|truediv|floordiv|mod|pow|[lr]shift|and|or|xor)$`),
	}
)

// ParseCallee reads what a model stands for: a function's name, ".method", or else a spelling.
func ParseCallee(text string) Op {
	if !bareCallee.MatchString(text) {
		return Parse(text)
	}
	if name, isMethod := strings.CutPrefix(text, "."); isMethod {
		return Method(name)
	}
	return Function(text)
}

// Parse returns the operation that has a spelling. Any text is one, if only of KindOther.
func Parse(spelling string) Op {
	code, contexts := spelling, []string(nil)
	comment, _ := pytoken.FirstComment(spelling)
	if mark := comment.At - len(" "); mark >= 0 && strings.HasPrefix(spelling[mark:], contextMark) {
		code, contexts = spelling[:mark], strings.Split(spelling[mark+len(contextMark):], contextMark)
	}
	op := parseCode(code)
	for _, context := range contexts {
		number, marked := strings.CutPrefix(context, handlerMark)
		if operand, err := strconv.Atoi(number); marked && err == nil {
			op = op.WhileHandling(operand)
		} else {
			op = op.In(context)
		}
	}
	if op.String() != spelling {
		return Other(spelling)
	}
	return op
}

func parseCode(code string) Op {
	for kind, form := range forms { // no two of them match one text
		before, after, hasName := strings.Cut(form, "$")
		rest, starts := strings.CutPrefix(code, before)
		name, ends := strings.CutSuffix(rest, after)
		fits := !hasName && name == "" || names[kind] != nil && names[kind].MatchString(name)
		if starts && ends && fits {
			return named(kind, name)
		}
	}
	m := calleeAndTail.FindStringSubmatch(code)
	if m == nil {
		return Other(code)
	}
	callee := Function(m[1])
	if name, isMethod := strings.CutPrefix(m[1], "a0."); isMethod {
		callee = Method(name)
	} else if m[1] == "a0" {
		callee = Call
	} else if strings.HasPrefix(m[1], "_") {
		callee = helper(m[1])
	}
	var args []Arg
	for text := range strings.SplitSeq(strings.Trim(m[2], "()"), ", ") {
		if arg := oneArg.FindStringSubmatch(text); arg != nil {
			args = append(args, Arg{Keyword: arg[1], Stars: len(arg[2])})
		}
	}
	if applied := callee.With(args...); applied.Code() == code {
		return applied
	}
	return callee.Then("%s", m[2])
}
