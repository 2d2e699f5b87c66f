package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"asbefore/internal/analysis/likely/usage"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// mostSurveyRounds bounds how often one survey may ask for more likely types. Each class costs one round at most.
const mostSurveyRounds = 100

var surveyBatch = Batch{Limits: Limits{Seconds: 20}}

// SurveyOptions say what a survey is about.
type SurveyOptions struct {
	Project  *project.Project  // the revision that the worker has imported
	Callable *project.Callable // nil if that revision lacks the target
	Examples []string          // the paths of tests and documents, the best first
	Classes  int               // how many classes to describe at most
}

// surveyRequest is what the analysis layer says of the target. The script adds what only live objects can tell.
type surveyRequest struct {
	Examples []string     `json:"examples"`
	Classes  int          `json:"classes"`
	Callees  []definition `json:"callees"`
	Callers  []definition `json:"callers"`
	Tested   []string     `json:"tested"`
	Params   []paramTypes `json:"params"`
}

// definition names a def as its code object does.
type definition struct {
	Path string `json:"path"`
	Line int    `json:"line"` // of its first decorator, if it has any
}

type paramTypes struct {
	Of    definition             `json:"of"`
	Types map[string]*likelyType `json:"types"`
}

type surveyReply struct {
	Survey
	Paths  []string     // of the project's modules that are loaded
	Wanted []definition // if set, the survey needs these functions' likely types, and has given nothing else
}

// Survey describes the target, and the classes that its inputs need.
//
// Which functions it has to know the likely types of depends on the classes that it meets, and those depend on likely
// types in turn. So the script asks for more until it has enough.
func (w *Worker) Survey(ctx context.Context, options SurveyOptions) (*Survey, error) {
	loaded, err := w.askSurvey(ctx, "modules", surveyRequest{})
	if err != nil {
		return nil, err
	}
	p := options.Project
	program := usage.Among(p, slices.DeleteFunc(loaded.Paths, func(path string) bool {
		_, isSource := slices.BinarySearch(p.Paths(), path)
		return !isSource
	}))
	request := surveyRequest{Examples: options.Examples, Classes: options.Classes}
	var callees, callers []*project.Callable
	if c := options.Callable; c != nil {
		callees, callers = program.Callees(c), program.Callers(c)
		request.Callees, request.Callers = definitionsOf(callees), definitionsOf(callers)
		for _, class := range usage.TestedClasses(c) {
			request.Tested = append(request.Tested, class.String())
		}
		callees = slices.Insert(callees, 0, c)
	}
	for range mostSurveyRounds {
		reply, err := w.askSurvey(ctx, "survey", request)
		if err != nil {
			return nil, err
		}
		if len(reply.Wanted) == 0 {
			reply.Keywords = parameterNames(callees[:min(len(callees), 5)])
			nearby := slices.Concat(callees, callers[:min(len(callers), 3)])
			reply.Hashes = slices.ContainsFunc(nearby, usage.DependsOnHashes)
			return &reply.Survey, nil
		}
		request.Params = nil
		for _, wanted := range reply.Wanted {
			request.Params = append(request.Params, likelyParams(p, program, wanted))
		}
	}
	return nil, errors.New("reading the imported module did not end")
}

func (w *Worker) askSurvey(ctx context.Context, do string, request surveyRequest) (*surveyReply, error) {
	replies, err := ask[*surveyReply](ctx, w, do, surveyBatch, []surveyRequest{request})
	if err != nil {
		return nil, err
	}
	if status := replies[0].Status; status != Returned {
		return nil, fmt.Errorf("reading the imported module ended as %q", status)
	}
	return replies[0], nil
}

func definitionOf(c *project.Callable) definition {
	return definition{c.Module.Path, syntax.FirstLine(c.Node)}
}

func definitionsOf(callables []*project.Callable) (all []definition) {
	for _, c := range callables {
		all = append(all, definitionOf(c))
	}
	return all
}

func parameterNames(callables []*project.Callable) (names []string) {
	for _, c := range callables {
		for _, param := range c.Node.Params() {
			if param.Kind != pyast.VarPositional && param.Kind != pyast.VarKeyword {
				names = append(names, param.Name)
			}
		}
	}
	return names
}

// likelyParams gives no types for a function that is no def of the project's source, such as a lambda.
func likelyParams(p *project.Project, program *usage.Program, wanted definition) paramTypes {
	found := paramTypes{Of: wanted, Types: map[string]*likelyType{}}
	m := p.Module(wanted.Path)
	if m == nil {
		return found
	}
	for _, c := range m.Callables() {
		if !project.IsDef(c.Node) || definitionOf(c) != wanted {
			continue
		}
		for name, t := range program.Params(c) {
			if name != "self" { // it is as large as all the others, and the receiver's class is known
				found.Types[name] = encodeLikely(t)
			}
		}
	}
	return found
}

// likelyType is a usage.Type as script/likely.py reads it.
type likelyType struct {
	Kind   string        `json:"kind"`
	Weight float64       `json:"weight"`
	Args   []*likelyType `json:"args,omitempty"`
	Names  []string      `json:"names,omitempty"`
	Values []string      `json:"values,omitempty"` // as Python expressions
	Class  string        `json:"class,omitempty"`
	Callee *definition   `json:"callee,omitempty"`
}

var likelyKinds = map[usage.Kind]string{
	usage.Any: "any", usage.Hashable: "key", usage.OneOf: "guess", usage.Instance: "instance",
	usage.Annotated: "annotated", usage.Constant: "choice", usage.List: "list", usage.Set: "set",
	usage.VarTuple: "vartuple", usage.Iterable: "iterable", usage.AsyncIterable: "async-iterable",
	usage.Dict: "dict", usage.Tuple: "tuple", usage.Record: "record", usage.Function: "callable",
	usage.AsyncFunction: "async-callable", usage.Object: "fake", usage.OwnObject: "own",
	usage.Subclass: "subclass", usage.Dataclass: "dataclass",
}

func encodeLikely(t *usage.Type) *likelyType {
	encoded := &likelyType{Kind: likelyKinds[t.Kind], Weight: t.Weight, Names: t.Names}
	for _, arg := range t.Args {
		encoded.Args = append(encoded.Args, encodeLikely(arg))
	}
	for _, value := range t.Values {
		encoded.Values = append(encoded.Values, value.String())
	}
	if t.Kind == usage.Instance || t.Kind == usage.Subclass {
		encoded.Class = t.Class.String()
	}
	if t.Kind == usage.Annotated {
		encoded.Callee = new(definitionOf(t.Callee))
	}
	return encoded
}
