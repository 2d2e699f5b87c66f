package encode

import (
	"maps"
	"slices"
	"testing"

	"asbefore/internal/python"
)

// AllModels names each operation of each model as Side.Models does, and each def of the models that has none.
func AllModels(t *testing.T, py *python.Interpreter) (all []string) {
	t.Helper()
	m, err := loadModels(py)
	if err != nil {
		t.Fatal(err)
	}
	for name, def := range m.defs {
		if len(operationsOf(def)) < 2 {
			all = append(all, name)
			continue
		}
		for _, operation := range operationsOf(def) {
			all = append(all, name+" "+operation)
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
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.byOperation)), func(operation string) bool { return !isFunctionName(operation) })
}
