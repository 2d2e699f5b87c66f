package contract

import "asbefore/internal/pyast"

const boundsModule = "annotated_types"

func (d *draft) bounds(string, text, *pyast.Node) {}

func (d *draft) inCode() {}
