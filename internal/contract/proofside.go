package contract

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"asbefore/internal/python/pytoken"
)

// This file reads Proofside's contracts, whose JSON has a tree for each clause.

// proofsideForms gives the text of each kind of node. A word in braces is one of its keys.
var proofsideForms = map[string]string{
	"variable": "{name}", "integer": "{value}", "result": Result, "add": "{left} + {right}",
	"subtract": "{left} - {right}", "negate": "0 - {value}", "scale": "{factor} * {value}",
	"compare": "{left} {operator} {right}", "not": "not {item}", "implies": "{if} ==> {then}",
	"and": "{items}", "or": "{items}",
}

// spellTrees replaces each tree among a contract's clauses by its text.
func spellTrees(root *value, problems *Malformed) {
	for _, key := range []string{"requires", "ensures"} {
		if list := root.fields[key]; list != nil {
			for _, item := range list.items {
				if item.fields["kind"] != nil {
					item.kind, item.source = textValue, made(table{item, problems}.spelt(), item.at(0))
				}
			}
		}
	}
}

func (t table) spelt() string {
	kind, ok := t.needed("kind")
	if ok && proofsideForms[kind.text] == "" {
		t.problems.add(kind.at(0), "Proofside has no kind %q", kind.text)
	}
	words, keys := strings.Fields(proofsideForms[kind.text]), []string{"kind"}
	for i, word := range words {
		if key := strings.Trim(word, "{}"); key != word {
			words[i], keys = t.part(kind.text, key), append(keys, key)
		}
	}
	if words != nil {
		t.only(keys...)
	}
	return strings.Join(words, " ")
}

// part spells the field of a node.
func (t table) part(kind, key string) string {
	v := t.fields[key]
	switch {
	case v == nil:
		t.problems.add(t.at(0), "the key %q is missing here", key)
		return ""
	case key == "name" && v.kind == textValue && pytoken.IsName(v.text) && v.text != Result,
		key == "operator" && v.kind == textValue && slices.Contains(strings.Fields("== != < <= > >="), v.text),
		(key == "factor" || kind == "integer") && v.kind == numberValue && !strings.ContainsAny(v.text, ".eE"):
		return v.text
	case key == "items" && len(v.items) > 1:
		var parts []string
		for _, item := range v.items {
			parts = append(parts, table{item, t.problems}.operand(kind))
		}
		return strings.Join(parts, " "+kind+" ")
	case v.fields["kind"] != nil && !slices.Contains([]string{"name", "operator", "factor", "items"}, key):
		return table{v, t.problems}.operand(kind)
	}
	t.problems.add(v.key.at(0), "this is no valid %s for the kind %q", key, kind)
	return ""
}

// operand spells a node within one of some kind, in brackets unless it surely binds more tightly.
func (t table) operand(within string) string {
	text, logical := t.spelt(), []string{"and", "or", "not", "implies"}
	kind, _ := t.needed("kind")
	isValue := !slices.Contains(logical, kind.text) && kind.text != "compare"
	if !strings.Contains(text, " ") || within == "compare" && isValue ||
		slices.Contains(logical, within) && kind.text == "compare" {
		return text
	}
	return "(" + text + ")"
}

// readProofside adds the contracts that were accepted in Proofside, which keeps them in a folder beside the module.
func (r *reading) readProofside() {
	if r.lenient {
		return
	}
	folder, file := path.Split(r.module.Path)
	for _, c := range r.module.Callables()[1:] {
		name := folder + ".proofside/" + strings.TrimSuffix(file, "py") + c.Name + ".contract.json"
		data, err := fs.ReadFile(r.module.Project.FS, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			r.problems.add(Pos{name, 1, 1}, "cannot read the contract: %s", err)
		} else if root, err := parseJSON(clean(name, data)); r.problems.note(err) {
			r.draft(c).fromJSON(root)
		}
	}
}
