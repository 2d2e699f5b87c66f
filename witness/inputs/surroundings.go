package inputs

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/python/pyval"
	"asbefore/witness/snippet"
)

// mostSupplied bounds how often, in all, a search supplies something that a run looked for.
const mostSupplied = 10

func quoted(text string) *node { return snippet.New(snippet.Code, pyval.Quote(text)) }

// Supplied returns the case with one of the things that its run looked for: an environment variable, or a file, which
// is named from the working directory or from ~/.
func (g *Generator) Supplied(c snippet.Case, variables, files []string) (cases []snippet.Case) {
	g.begin(true)
	wanted := func(key string) bool {
		if g.supplied[key] >= 2 || g.supplied[key] == 0 && len(g.supplied) >= mostSupplied {
			return false
		}
		g.supplied[key]++
		return true
	}
	for _, variable := range variables {
		if !slices.Contains(g.Environ, variable) {
			g.Environ = append(g.Environ, variable)
		}
		if wanted(variable) {
			for _, value := range append(slices.Clone(switches), g.text(), g.text(), g.text()) {
				cases = append(cases, withSetup(c, setVariable(variable, snippet.New(snippet.Str, value))))
			}
		}
	}
	for _, file := range files {
		if !wanted("./" + file) {
			continue
		}
		for range 6 {
			cases = append(cases, withSetup(c, writeFile(file, g.document(path.Ext(file)))...))
		}
		for range 2 { // it may be meant for a folder
			cases = append(cases, withSetup(c, slices.Concat(
				writeFile(file+"/a"+g.extension(), g.document("")),
				writeFile(file+pick(g, []string{"/b/a", "/.b", "/B"})+g.extension(), g.document("")))...))
		}
	}
	return cases
}

// switches are the usual values of an environment variable.
var switches = []string{"1", "0", "", "true", "False", "a"}

func withSetup(c snippet.Case, steps ...*node) snippet.Case {
	setup := c.Kids[snippet.SetupAt]
	return c.Replace([]int{snippet.SetupAt}, setup.WithKids(slices.Concat(setup.Kids, steps)...))
}

func setVariable(variable string, value *node) *node {
	return snippet.Source("$.environ[$] = $", name("os:"), quoted(variable), value)
}

func writeFile(file string, content *node) (steps []*node) {
	if rest, atHome := strings.CutPrefix(file, "~/"); atHome {
		file, steps = rest, append(steps, setVariable("HOME", quoted(".")))
	}
	if folder := path.Dir(file); folder != "." {
		steps = append(steps, snippet.Source("$.makedirs($, exist_ok=True)", name("os:"), quoted(folder)))
	}
	return append(steps, snippet.Source("$($).write_text($)", name("pathlib:Path"), quoted(file), content))
}

// extension returns the end of a file's name: one that the code mentions, if it does.
func (g *Generator) extension() string {
	found := []string{".txt"}
	for _, text := range slices.Concat(g.constants[Own][snippet.Str], g.constants[Reached][snippet.Str]) {
		if extension := path.Ext(text); len(extension) > 2 && len(extension) < 7 &&
			identifier.MatchString("aa"+extension[1:]) {
			found = append(found, extension, extension)
		}
	}
	return pick(g, found)
}

// document makes the text of a file: JSON, settings, a table or lines, with the words that the code mentions.
func (g *Generator) document(extension string) *node {
	key := func() string {
		if text := g.constant(snippet.Str, ""); identifier.MatchString(text) {
			return text
		}
		return pick(g, fieldNames)
	}
	if extension == ".json" || g.about(snippet.JSON) && g.chance(0.7) {
		data := snippet.New(snippet.Dict, "")
		for range 1 + g.IntN(3) {
			value := g.value(pick(g, []*typ{intType, strType, noneType, of(snippet.ListType, intType)}), 2)
			data.Kids = append(data.Kids, snippet.New(snippet.Pair, "", snippet.New(snippet.Str, key()), value))
		}
		return snippet.Source("$.dumps($)", name("json:"), data)
	}
	if g.chance(0.4) {
		return g.value(strType, 2)
	}
	text, between := "", pick(g, []string{"=", " = ", ": ", ",", " ", g.constant(snippet.Str, "=")})
	if slices.Contains([]string{".ini", ".cfg", ".toml"}, extension) || g.chance(0.15) {
		text, between = "["+key()+"]\n", " = "
	}
	for range 1 + g.IntN(3) {
		text += pick(g, []string{"", "", "", "", "\n", "# ", " "}) + key() + between + pick(g, words) + "\n"
	}
	return snippet.New(snippet.Str, text).In(&node{Type: strType})
}
