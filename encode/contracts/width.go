package contracts

import "asbefore/encode/ir/term"

func (c *checker) Overflows(expression, why string) { c.fail(Width, expression, why) }

// Under a width, a callee is proved only for arguments that fit it, lengths included, and for objects as a caller
// found them. A clause may pass any.

func (c *checker) argumentsFit(call *activation) *term.Term {
	fit := term.Bool(c.subject.Options.Width == 0 || !c.l.MayHaveChangedObjects())
	for _, param := range call.Callable.Node.Params() {
		fit = term.And(fit, c.l.FitsWidth(call.args[param.Name]))
	}
	return fit
}

// demandWidth comes before a call rests on the callee's own proof.
func (c *checker) demandWidth(call *activation) {
	if !call.Trusted {
		c.l.When(term.Not(c.argumentsFit(call)), func() {
			c.Overflows("", "it passes "+call.Callable.Name+" an int or a length that may not fit")
		})
	}
}
