package main

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asbefore/internal/result"
)

const generated = "# Written by `go test ./cmd/asbefore -run PythonModule -update`. Do not edit.\n"

// The Python module's types are written from the report's and from the flags, so that the two cannot part.
func TestThePythonModuleHasEveryFieldAndFlag(t *testing.T) {
	var report pythonClasses
	report.annotation(t, reflect.TypeFor[result.Inference]())
	report.annotation(t, reflect.TypeFor[result.Report]())
	for file, want := range map[string]string{
		"report.py": generated + `"""The JSON report. A field that it leaves out is empty, zero or None."""

from dataclasses import dataclass, field
from typing import Literal, Optional
` + strings.Join(report.texts, "") + "    status: int = 0  # the command's exit status\n",
		"options.py": generated + `"""The flags of the commands."""

from os import PathLike
from typing import Literal, TypedDict, Union

Word = Union[str, PathLike[str], None]
Words = Union[Word, list[str], tuple[Union[str, PathLike[str]], ...]]
` + pythonOptions("Compare", compareCommand()) + pythonOptions("Verify", verifyCommand()) +
			pythonOptions("Infer", inferCommand()),
	} {
		file = "../../python/asbefore/" + file
		if *update {
			write(t, file, want)
		} else if read(file) != want {
			t.Errorf("%s is out of date; run this test with -update", path.Base(file))
		}
	}
}

// pythonClasses holds a dataclass for each struct, after those that it uses.
type pythonClasses struct {
	seen  []reflect.Type
	texts []string
}

// annotation returns the Python type for a Go type, and its empty value.
func (p *pythonClasses) annotation(t *testing.T, kind reflect.Type) (annotation, empty string) {
	switch kind.Kind() {
	case reflect.String:
		if kind == reflect.TypeFor[result.Verdict]() {
			return pythonLiteral(result.Verdicts), `"inconclusive"`
		}
		return "str", `""`
	case reflect.Bool:
		return "bool", "False"
	case reflect.Int, reflect.Int64:
		return "int", "0"
	case reflect.Float64:
		return "float", "0.0"
	case reflect.Pointer:
		inner, _ := p.annotation(t, kind.Elem())
		return "Optional[" + inner + "]", "None"
	case reflect.Slice, reflect.Array:
		inner, _ := p.annotation(t, kind.Elem())
		return "list[" + inner + "]", "field(default_factory=list)"
	case reflect.Struct:
		p.declare(t, kind)
		return kind.Name(), "field(default_factory=" + kind.Name() + ")"
	}
	t.Fatalf("the module cannot load a %s", kind)
	return "", ""
}

func (p *pythonClasses) declare(t *testing.T, kind reflect.Type) {
	if slices.Contains(p.seen, kind) {
		return
	}
	p.seen = append(p.seen, kind)
	text := "\n\n@dataclass(frozen=True)\nclass " + kind.Name() + ":\n"
	for _, field := range reflect.VisibleFields(kind) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		if field.Type.Kind() == reflect.Struct && options == "omitzero" {
			field.Type = reflect.PointerTo(field.Type)
		}
		annotation, empty := p.annotation(t, field.Type)
		text += fmt.Sprintf("    %s: %s = %s\n", pythonName(name), annotation, empty)
	}
	p.texts = append(p.texts, text)
}

func pythonOptions(name string, cmd *cobra.Command) string {
	text := "\n\nclass " + name + "Options(TypedDict, total=False):\n"
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		simple := map[string]string{"bool": "bool", "int": "int", "string": "Word", "duration": "str"}
		annotation := cmp.Or(simple[flag.Value.Type()], "Words")
		if choice, ok := flag.Value.(*choice); ok {
			annotation = pythonLiteral(choice.words)
		}
		if !flag.Hidden && flag.Name != "format" && flag.Name != "verbose" {
			text += fmt.Sprintf("    %s: %s\n", pythonName(flag.Name), annotation)
		}
	})
	return text
}

func pythonName(name string) string {
	if name == "from" || name == "try" {
		name += "_"
	}
	return strings.ReplaceAll(name, "-", "_")
}

func pythonLiteral[Word ~string](words []Word) string {
	return "Literal" + strings.ReplaceAll(fmt.Sprintf("%q", words), " ", ", ")
}
