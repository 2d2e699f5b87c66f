package inputs

import (
	"slices"
	"strings"

	"asbefore/witness/snippet"
)

// isTabular reports whether a type is an array of NumPy, or a table or column of pandas.
func isTabular(t *typ) bool {
	return t.Name == "numpy:ndarray" || t.Name == "pandas:DataFrame" || t.Name == "pandas:Series"
}

// tabular makes one of those. Most within one case have the same number of rows, so that they can be combined.
func (g *Generator) tabular(t *typ) *node {
	if g.rows < 0 || g.chance(0.05) {
		g.rows = pick(g, []int{0, 1, 2, 2, 2, 2, 3, 3, 4})
	}
	switch t.Name {
	case "numpy:ndarray":
		return g.array(t)
	case "pandas:Series":
		return g.indexed(apply("pandas:Series", g.column(g.cellType())))
	}
	columns := snippet.New(snippet.Dict, "")
	for _, label := range g.columnNames() {
		columns.Kids = append(columns.Kids, snippet.New(snippet.Pair, "", label, g.column(g.cellType())))
	}
	return g.indexed(apply("pandas:DataFrame", columns))
}

func (g *Generator) array(t *typ) *node {
	item, dtype := pick(g, []*typ{floatType, floatType, intType}), ""
	if len(t.Args) == 2 && len(t.Args[1].Args) == 1 { // ndarray[shape, dtype[float32]]
		dtype = t.Args[1].Args[0].Name
	} else if !g.plain && g.chance(0.15) {
		dtype = "numpy:" + pick(g, []string{"float32", "uint8", "int32", "bool_"})
	}
	switch {
	case strings.Contains(dtype, "int"):
		item = intType
	case strings.Contains(dtype, "float"):
		item = floatType
	case strings.Contains(dtype, "bool"):
		item, dtype = of(snippet.BoolType), ""
	}
	data := g.column(item)
	if g.chance(0.25) {
		data = snippet.New(snippet.List, "")
		for range pick(g, []int{g.rows, g.rows, 1, 2, 3}) {
			data.Kids = append(data.Kids, g.column(item))
		}
	}
	array := apply("numpy:array", data)
	if strings.ContainsAny(dtype, digits) { // it has a size, and so is no abstract class such as numpy.floating
		array.Kids = append(array.Kids, keyword("dtype", name(dtype)))
	}
	return array
}

func (g *Generator) cellType() *typ {
	return pick(g, []*typ{intType, intType, floatType, floatType, strType, of(snippet.UnionType, floatType, noneType)})
}

// column makes a list of the case's number of rows, with the zeros and repeats at which numerical code branches.
func (g *Generator) column(item *typ) *node {
	list := snippet.New(snippet.List, "")
	for range g.rows {
		cell := g.value(item, 3)
		switch {
		case cell.Is(snippet.Int) && cell.Number().BitLen() > 31, cell.Is(snippet.Int) && g.chance(0.15):
			cell.Text = "0"
		case cell.Is(snippet.Float) && g.chance(0.25):
			cell.Text = "0.0"
		}
		list.Kids = append(list.Kids, cell)
	}
	return list
}

// columnNames returns the texts in the code that could name a column, and one that a text argument often does.
func (g *Generator) columnNames() []*node {
	names := []string{"a"}
	for _, text := range slices.Concat(g.constants[Own][snippet.Str], g.constants[Reached][snippet.Str]) {
		if len(names) < 6 && identifier.MatchString(text+"__") && !slices.Contains(names, text) {
			names = append(names, text)
		}
	}
	if len(names) == 1 {
		names = append(names, "b")
	}
	labels := make([]*node, len(names))
	for i, text := range names {
		labels[i] = snippet.New(snippet.Str, text)
	}
	g.recent = append(g.recent, labels...)
	return labels
}

// indexed sometimes gives a table an index that is not the positions of its rows.
func (g *Generator) indexed(call *node) *node {
	if g.chance(0.25) {
		call.Kids = append(call.Kids, keyword("index", g.column(intType)))
	}
	return call
}
