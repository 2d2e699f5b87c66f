package encode

import (
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
)

// A proof by induction covers a function's call of itself only if the arguments lie in the domain that is being proved:
//
//	def f(n): return f(-n) if n > 0 else abs(n)  # under the assumption n >= 0, f(-n) is not covered

// LeavesDomain reports whether an encoding of a narrowed domain may call its callable outside that domain.
func (e *Encoding) LeavesDomain() bool {
	if !e.Narrowed {
		return false
	}
	for _, side := range []*Side{e.Old, e.New} {
		rest := *side
		rest.Calls = slices.DeleteFunc(slices.Clone(side.Calls), func(call Call) bool { return call.inDomain })
		if len(rest.Calls)+len(side.mentions.values)+len(side.mentions.attributes)+len(side.mentions.code) > 0 &&
			slices.ContainsFunc(calls.Above(side.Callable), rest.leadsTo) {
			return true
		}
	}
	return false
}

func (s *Side) leadsTo(c *project.Callable) bool {
	return s.names(c) || c.IsConstructor() && slices.Contains(s.mentions.values, project.Value(c.Class))
}

// isInDomain reports whether a call is one of the subject, on arguments that the encoding is for.
func (l *heap) isInDomain(callee *project.Callable, args []Argument) bool {
	if callee != l.subject || l.pair.Old == l.pair.New || len(l.options.Conditions) > 0 ||
		l.options.ContractUse() != Guide || !Summarises(l.ledger, l.pair) {
		return false
	}
	params := l.pair.Old.Node.Params()
	for i, param := range params {
		if len(args) != len(params) || param.Kind.Stars() != "" || args[i].IsStarred() ||
			!l.hasType(args[i].value, l.parameterType(param, i)) {
			return false
		}
	}
	return callee.IsBare()
}
