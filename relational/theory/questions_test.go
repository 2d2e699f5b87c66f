//go:build lean

package theory

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

type object = map[string]any

// operations names the IR's operations by their numbers. It reads the source, so that it cannot miss a new one.
var operations = sync.OnceValue(func() (names []string) {
	paths, _ := filepath.Glob("../../encode/ir/term/*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			panic(err)
		}
		for _, declaration := range file.Decls {
			group, ok := declaration.(*ast.GenDecl)
			if !ok || group.Tok != token.CONST || fmt.Sprint(group.Specs[0].(*ast.ValueSpec).Type) != "Op" {
				continue
			}
			for _, spec := range group.Specs {
				names = append(names, strings.TrimPrefix(spec.(*ast.ValueSpec).Names[0].Name, "Op"))
			}
		}
	}
	return names
})

// table numbers the terms of one question, each after its arguments.
type table struct {
	terms     []*term.Term
	places    map[*term.Term]int
	functions []*term.Function
}

func newTable() *table { return &table{places: map[*term.Term]int{}} }

func (q *table) one(t *term.Term) int {
	if _, known := q.places[t]; !known {
		q.all(t.Args...)
		q.places[t], q.terms = len(q.terms), append(q.terms, t)
		if t.Op == term.OpCall && t.Func.Body != nil && !slices.Contains(q.functions, t.Func) {
			q.functions = append(q.functions, t.Func)
			q.all(append([]*term.Term{t.Func.Body}, t.Func.Params...)...)
		}
	}
	return q.places[t]
}

func (q *table) all(terms ...*term.Term) (places []int) {
	for _, t := range terms {
		places = append(places, q.one(t))
	}
	return places
}

// with completes a question by the terms and functions that it names.
func (q *table) with(question object) object {
	var terms, functions []object
	for _, t := range q.terms {
		name, number := cmp.Or(t.Symbol(), t.Name), t.Int
		switch t.Op {
		case term.OpError, term.OpIsA, term.OpRaised, term.OpResult:
			name = t.Name
		case term.OpObject:
			number = new(big.Int).SetUint64(t.ObjectNumber())
		}
		terms = append(terms, object{
			"op": operations()[t.Op], "sort": t.Sort.String(), "tag": t.Tag.String(),
			"name": name, "int": number, "coefs": t.Coefs, "args": q.all(t.Args...),
		})
	}
	for _, f := range q.functions {
		functions = append(functions, object{"name": f.Name, "params": q.all(f.Params...), "body": q.one(f.Body)})
	}
	question["terms"], question["functions"] = terms, functions
	return question
}

func (q *table) block(b *ir.Block) object {
	var instrs [][]int
	for _, instr := range b.Instrs {
		switch instr := instr.(type) {
		case ir.Assume:
			instrs = append(instrs, q.all(instr.Cond))
		case ir.Read:
			if instr.Var != nil {
				instrs = append(instrs, q.all(instr.Var, instr.Value))
			}
		case ir.Hint: // which only guides the proof search
		default:
			panic(fmt.Sprintf("the instruction %T has no case", instr))
		}
	}
	var to []int
	for _, next := range b.Successors() {
		to = append(to, next.Index)
	}
	block := object{"params": q.all(b.Params...), "instrs": instrs, "to": to}
	switch exit := b.Exit.(type) {
	case ir.Jump:
		block["exit"], block["uses"] = "jump", q.all(exit.Args...)
	case ir.Branch:
		block["exit"], block["uses"] = "branch", q.all(exit.Cond)
	case ir.Perform:
		block["exit"], block["uses"], block["defines"] = "perform", q.all(exit.Effect), q.all(exit.World, exit.Result)
	case ir.Finish:
		block["exit"] = map[bool]string{false: "return", true: "raise"}[exit.Raises]
		block["uses"] = q.all(exit.World, exit.Value)
	}
	return block
}

func (q *table) machine(m *ir.Machine) (points []object) {
	for _, p := range m.Points {
		point := object{"vars": q.all(p.Vars...)}
		var edges []object
		for _, edge := range p.Edges {
			edges = append(edges, object{"to": edge.To.Index, "args": q.all(edge.Args...)})
			point["step"], point["edges"] = q.all(p.Assumed, p.Next), edges
		}
		points = append(points, point)
	}
	return points
}

// isSmall reports whether the terms stay small as trees. Lean's definitions do not share work between equal parts.
func (q *table) isSmall() bool {
	const most = 3000
	sizes := map[*term.Term]int{}
	for _, t := range q.terms {
		sizes[t] = 1
		for _, arg := range t.Args {
			sizes[t] += sizes[arg]
		}
		if sizes[t] > most {
			return false
		}
	}
	return true
}
