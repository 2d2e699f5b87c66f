package align

import (
	"asbefore/internal/ir"
)

type closedForm struct{ inStep }

func (closedForm) Applies(_, _ *ir.Machine) bool { return false }

type folded struct{ closedForm }
