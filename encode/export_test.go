package encode

import (
	"bytes"
	"slices"
	"testing"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/python"
)

// AllModels names each operation of each model as Side.Models does, and each def of the models that has none.
func AllModels(t *testing.T, py *python.Interpreter) (all []string) {
	t.Helper()
	m, err := loadModels(py)
	if err != nil {
		t.Fatal(err)
	}
	var forContracts []byte // which difftest does not lower
	for _, file := range []string{"facts", "itemwise", "protocols"} {
		source, _ := modelFiles.ReadFile("models/" + file + ".py")
		forContracts = append(forContracts, source...)
	}
	for name, def := range m.defs {
		if bytes.Contains(forContracts, []byte("def "+name+"(")) {
			continue
		}
		if len(operationsOf(def)) < 2 {
			all = append(all, name)
			continue
		}
		for _, operation := range operationsOf(def) {
			all = append(all, name+" "+operation.String())
		}
	}
	slices.Sort(all)
	return all
}

// ModelledNames lists the functions and ".methods" that have a model.
func ModelledNames(t *testing.T, py *python.Interpreter) (names []string) {
	t.Helper()
	m, err := loadModels(py)
	if err != nil {
		t.Fatal(err)
	}
	for selector := range m.byOperation {
		if selector.Kind == pyop.KindFunction || selector.Kind == pyop.KindMethod {
			names = append(names, pyop.Op{Selector: selector}.String())
		}
	}
	slices.Sort(names)
	return names
}
