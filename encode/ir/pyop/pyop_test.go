package pyop

import (
	"reflect"
	"testing"
)

// Bundles hold these spellings, so they must not change.
func TestSpellingsStayAndAreReadBack(t *testing.T) {
	for spelling, op := range map[string]Op{
		"a0.größe":                            Attribute("größe"),
		"a0.x = a1 # through a hook":          SetAttribute("x").In("through a hook"),
		"a0 // a1":                            Binary("//"),
		"~a0":                                 Unary("~"),
		"operator.ior(a0, a1)":                InPlace("or"),
		"operator.index(a0)":                  Function("operator.index").Of(1),
		"a0[a1] = a2":                         SetItem,
		"a1 in a0":                            Contains,
		"list()":                              NewList,
		"list(a0)":                            Function("list").Of(1),
		"{k: a1[k] for k in a0}[a2]":          ItemOfCopy,
		"a0() # in m # while handling a1":     Call.Of(0).In("in m").WhileHandling(1),
		"a0(a1, *a2, key=a3, **a4)":           Call.With(Arg{}, Arg{Stars: 1}, Arg{Keyword: "key"}, Arg{Stars: 2}),
		"a0.split(a1)":                        Method("split").On(make([]Arg, 2)),
		"a0.split(None, a1)":                  Method("split").Then("(None, a1)"),
		"tuple(a0.split())":                   Method("split").Of(0).AsTuple(),
		"_refill(a0, a1)":                     Refill.Of(2),
		`_message("a # b")`:                   Message.Then("(%q)", "a # b"),
		"(*a0,)":                              Spread,
		"x # while handling a01 # a stranger": Other("x # while handling a01 # a stranger"),
	} {
		if op.String() != spelling {
			t.Errorf("%s is now spelled %s", spelling, op)
		}
		if got := Parse(spelling); !reflect.DeepEqual(got, op) {
			t.Errorf("%s is read as %#v", spelling, got)
		}
	}
}

func TestOnlyStoresMayAddToADict(t *testing.T) {
	for spelling, want := range map[string]bool{
		"a0[a1] = a2": true, "a0.update({**a1})": true, "a0[a1]": false, "a0.get(a1)": false, "a0.update": false,
	} {
		if Parse(spelling).MayAddToDict() != want {
			t.Errorf("%s: want %t", spelling, want)
		}
	}
}
