package edits

import (
	"path"
	"strings"

	"asbefore/internal/analysis/project"
)

// This file has every reason for which an edit is inert, and the rules that give each. A new rule is a row of one of
// the three tables, with a case and a near miss in testdata/inert.txt.

// Inertness is a reason for which an edit can make no difference. Reports show it as it is.
type Inertness string

// An edit that has none of these reasons gets a result. Besides the tables, the comparison of a module's statements
// gives Layout, Descriptions and Addition; see compareModules and addedEdit.
const (
	Layout        Inertness = "comments and layout"
	Descriptions  Inertness = "docstrings and annotations that nothing reads"
	Addition      Inertness = "an added definition that hides nothing and runs nothing"
	Tests         Inertness = "tests"
	Documentation Inertness = "documentation"
	Tooling       Inertness = "CI and tool configuration"
)

// placeRules make a file inert by its path, whatever changed in it. The first that holds decides. A rule counts only
// if the file is inert in both revisions, and if the project's own code neither imports nor names it.
var placeRules = []struct {
	why Inertness
	// inPackages lets the rule hold for a file within a package, where any file may be a resource.
	inPackages bool
	holds      func(p *project.Project, file string) bool
}{
	{Tooling, true, isSavedProof},
	{Tests, true, isTest},
	{Tests, false, isTestData},
	{Documentation, false, isDocumentation},
	{Tooling, false, isToolFile},
}

// contentRules make the edit of a file inert by what changed in it. They see the files that are neither inert by
// their place nor read as the project's code.
var contentRules = []struct {
	why   Inertness
	holds func(l *Ledger, file string) bool
}{
	{Tooling, (*Ledger).sameInstalledMetadata},
	{Tooling, (*Ledger).samePackagingInPyproject},
	{Tooling, (*Ledger).samePackagingInSetupCfg},
	{Layout, (*Ledger).sameScriptSyntax},
}

// callableRules make the edit of a def inert. They see a def that has kept its name, and whose text has changed.
// The first that holds decides. dump and dumpWithout give its syntax as text, to compare.
var callableRules = []struct {
	why   Inertness
	holds func(l *Ledger, pair *Pair) bool
}{
	{Layout, (*Ledger).sameSyntax},
	{Descriptions, (*Ledger).sameButForDescriptions},
}

// inertByPlace returns why a file is inert by where it lies, or "".
func (l *Ledger) inertByPlace(file string) Inertness {
	why := placeOf(l.new, file)
	if why == "" || placeOf(l.old, file) == "" || l.isNamedByCode(file) {
		return ""
	}
	return why
}

// placeOf applies placeRules in one revision.
func placeOf(p *project.Project, file string) Inertness {
	if isBuildScript(p, file) {
		return ""
	}
	inPackage := p.InPackage(file)
	for _, rule := range placeRules {
		if (rule.inPackages || !inPackage) && rule.holds(p, file) {
			return rule.why
		}
	}
	return ""
}

func (l *Ledger) inertByContent(file string) Inertness {
	for _, rule := range contentRules {
		if rule.holds(l, file) {
			return rule.why
		}
	}
	return ""
}

func (l *Ledger) inertCallable(pair *Pair) Inertness {
	for _, rule := range callableRules {
		if rule.holds(l, pair) {
			return rule.why
		}
	}
	return ""
}

func isSavedProof(_ *project.Project, file string) bool {
	return strings.HasSuffix(file, ".proofs.dfy") || strings.HasSuffix(file, ".proofs.lean")
}

func isTest(p *project.Project, file string) bool {
	return isTestFolder(p, path.Dir(file)) || isPython(file) && p.IsTest(file) && holdsTests(p, file)
}

func isTestData(_ *project.Project, file string) bool {
	return testFolders[topFolder(file)] && !isPython(file)
}

func isDocumentation(p *project.Project, file string) bool {
	top := topFolder(file)
	switch {
	case docFile.MatchString(path.Base(file)) && isRoot(p, path.Dir(file)):
		return true
	case isPython(file): // examples are the project if it has no other code
		return docFolders[top] && len(p.Under(top)) < len(p.Paths())
	}
	return docFolders[top] || newsFolders[top]
}

func isToolFile(_ *project.Project, file string) bool {
	return toolFolders[topFolder(file)] ||
		toolFile.MatchString(path.Base(file)) ||
		developmentRequirements.MatchString(file)
}

// sameScriptSyntax is for the Python files that are not read as code, such as setup.py.
func (l *Ledger) sameScriptSyntax(file string) bool {
	old, new := l.old.Module(file), l.new.Module(file)
	bothParse := old != nil && new != nil && old.Err == nil && new.Err == nil
	return bothParse && dump(old.Tree) == dump(new.Tree)
}

func (l *Ledger) sameSyntax(pair *Pair) bool { return dump(pair.Old.Node) == dump(pair.New.Node) }

func (l *Ledger) sameButForDescriptions(pair *Pair) bool {
	return dumpWithoutDescriptions(pair.Old.Node) == dumpWithoutDescriptions(pair.New.Node)
}
