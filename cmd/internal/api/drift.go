package api

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// comparison collects the mismatches of one interface file.
type comparison struct{ result.InterfaceFile }

// compare says where the modules of a file and of the code differ. Order counts only among overloads and ordered
// fields.
func compare(doc, code []*module) result.InterfaceFile {
	c := comparison{result.InterfaceFile{
		MissingInDoc: []result.Mismatch{}, MissingInCode: []result.Mismatch{}, Changed: []result.Mismatch{},
	}}
	for _, m := range code {
		c.Entries += count(m.entries)
	}
	for name, pair := range pairUp(doc, code, func(m *module) string { return m.name }) {
		at := result.Mismatch{Module: name, Kind: string(kindModule)}
		switch inDoc, inCode := pair[0], pair[1]; {
		case inDoc == nil:
			c.MissingInDoc = append(c.MissingInDoc, at)
		case inCode == nil:
			c.MissingInCode = append(c.MissingInCode, at)
		default:
			c.text(at, "docstring", inDoc.summary, inCode.summary)
			c.list(at, "imports", inDoc.imports, inCode.imports)
			c.list(at, "importers", inDoc.importers, inCode.importers)
			c.entries(name, "", inDoc.entries, inCode.entries)
		}
	}
	for _, list := range [][]result.Mismatch{c.MissingInDoc, c.MissingInCode, c.Changed} {
		slices.SortStableFunc(list, func(a, b result.Mismatch) int {
			return cmp.Or(strings.Compare(a.Module, b.Module), strings.Compare(a.Name, b.Name))
		})
	}
	return c.InterfaceFile
}

// pairUp gives for each name what the file and the code have under it, or nil.
func pairUp[T any](doc, code []*T, name func(*T) string) map[string][2]*T {
	pairs := map[string][2]*T{}
	for side, items := range [][]*T{doc, code} {
		for _, item := range items {
			pair := pairs[name(item)]
			pair[side] = item
			pairs[name(item)] = pair
		}
	}
	return pairs
}

func (c *comparison) entries(module, prefix string, doc, code []*entry) {
	for name, pair := range pairUp(doc, code, func(e *entry) string { return e.name }) {
		inDoc, inCode := pair[0], pair[1]
		at := result.Mismatch{Module: module, Name: prefix + name, Kind: string(cmp.Or(inCode, inDoc).kind)}
		switch {
		case inDoc == nil:
			at.Code = inCode.signature()
			c.MissingInDoc = append(c.MissingInDoc, at)
		case inCode == nil:
			at.Doc = inDoc.signature()
			c.MissingInCode = append(c.MissingInCode, at)
		default:
			c.text(at, "signature", inDoc.signature(), inCode.signature())
			c.text(at, "docstring", inDoc.last().summary, inCode.last().summary)
			c.list(at, "raises", inDoc.last().raises, inCode.last().raises)
			if inCode.ordered {
				c.list(at, "fields", common(inDoc.fields(), inCode.fields()), common(inCode.fields(), inDoc.fields()))
			}
			if inDoc.kind == inCode.kind {
				c.entries(module, at.Name+".", inDoc.members, inCode.members)
			}
		}
	}
}

// common returns the names that the others have too, in their own order.
func common(names, others []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(others, name) })
}

func (c *comparison) list(at result.Mismatch, aspect string, doc, code []string) {
	c.text(at, aspect, strings.Join(doc, ", "), strings.Join(code, ", "))
}

func (c *comparison) text(at result.Mismatch, aspect, doc, code string) {
	if doc != code {
		at.Aspect, at.Doc, at.Code = aspect, doc, code
		c.Changed = append(c.Changed, at)
	}
}
