package ir

import (
	"fmt"
	"strings"

	"asbefore/encode/ir/term"
)

// String prints the function. A long term that a block uses twice is named there, as in "%1 = ...".
func (f *Func) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "func %s(%s)\n", f.Name, f.declare(f.Inputs))
	for _, b := range f.Blocks {
		if len(b.Params) > 0 {
			fmt.Fprintf(&out, "b%d(%s):", b.Index, f.declare(b.Params))
		} else {
			fmt.Fprintf(&out, "b%d:", b.Index)
		}
		if b.Loop {
			out.WriteString(" loop")
		}
		fmt.Fprintf(&out, "  # line %d\n", b.Pos.Line)
		b.print(&out)
	}
	return out.String()
}

func (f *Func) declare(vars []*term.Term) string {
	parts := make([]string, len(vars))
	for i, v := range vars {
		parts[i] = fmt.Sprintf("%s: %s", v, v.Sort)
		if name := f.Names[v]; name != "" {
			parts[i] += " '" + name + "'"
		}
	}
	return strings.Join(parts, ", ")
}

func (b *Block) print(out *strings.Builder) {
	const longTerm = 40
	uses := map[*term.Term]int{}
	for _, t := range term.Subterms(b.uses()...) {
		for _, arg := range t.Args {
			uses[arg]++
		}
	}
	names := map[*term.Term]string{}
	var text func(*term.Term) string
	text = func(t *term.Term) string {
		if names[t] != "" {
			return names[t]
		}
		s := t.Format(text)
		if uses[t] < 2 || len(s) < longTerm || t.IsConst() {
			return s
		}
		names[t] = fmt.Sprintf("%%%d", len(names)+1)
		fmt.Fprintf(out, "  %s = %s\n", names[t], s)
		return names[t]
	}
	for _, instr := range b.Instrs {
		line := instrText(instr, text)
		fmt.Fprintf(out, "  %s\n", line)
	}
	line := exitText(b.Exit, text)
	fmt.Fprintf(out, "  %s\n", line)
}

func instrText(instr Instr, text func(*term.Term) string) string {
	if hint, ok := instr.(Hint); ok {
		line := "hint " + hint.Kind.String()
		for _, t := range hint.Terms {
			line += " " + text(t)
		}
		return line
	}
	read, ok := instr.(Read)
	switch {
	case !ok:
		return "assume " + text(instr.(Assume).Cond)
	case read.Var == nil:
		return "read " + text(read.Value)
	}
	return read.Var.Name + " = " + text(read.Value)
}

func exitText(exit Exit, text func(*term.Term) string) string {
	switch exit := exit.(type) {
	case Jump:
		args := make([]string, len(exit.Args))
		for i, arg := range exit.Args {
			args[i] = text(arg)
		}
		return fmt.Sprintf("jump b%d(%s)", exit.To.Index, strings.Join(args, ", "))
	case Branch:
		return fmt.Sprintf("if %s then b%d else b%d", text(exit.Cond), exit.Then.Index, exit.Else.Index)
	case Perform:
		line := fmt.Sprintf("%s, %s = %s then b%d", exit.World, exit.Result, text(exit.Effect), exit.Next.Index)
		if exit.Except != nil {
			line += fmt.Sprintf(" except b%d", exit.Except.Index)
		}
		return line
	case Finish:
		if exit.Raises {
			return fmt.Sprintf("raise %s, %s", text(exit.World), text(exit.Value))
		}
		return fmt.Sprintf("return %s, %s", text(exit.World), text(exit.Value))
	}
	panic(fmt.Sprintf("ir: unknown exit %T", exit))
}
