package reports

import (
	"strings"

	"asbefore/internal/result"
)

// This file presents a comparison whose sides each have an environment of their own.

// wholeEdits are the names of the edits that are known by their paths.
var wholeEdits = []string{result.ModuleEdit, result.FileEdit, result.UpgradeEdit}

// pythons gives the version of Python or, for two environments, that of each with its interpreter.
// Quote marks up each part.
func pythons(report *result.Report, quote func(string) string) string {
	old, new := report.Old.Environment, report.New.Environment
	if old == (result.Environment{}) {
		return quote(report.Python)
	}
	one := func(e result.Environment) string { return quote(e.Python) + " at " + quote(e.Executable) }
	return one(old) + " → " + one(new)
}

// fromUpgrades says which upgrade a witness comes from.
func fromUpgrades(w result.Witness) string {
	if len(w.Upgrades) == 1 {
		return "upgrade: " + clip(w.Upgrades[0], longText)
	}
	return "upgrade, one or more of: " + clip(shortList(w.Upgrades, asItIs, few), longText)
}

// environmentFlags are those that `asbefore allow` needs in order to find an edit. The report's own interpreters are
// not named, since they are another machine's, and a pull request may have chosen them.
func environmentFlags(id string) string {
	if !strings.HasSuffix(id, "::"+result.UpgradeEdit) {
		return ""
	}
	return " --old-python OLD_PYTHON --new-python NEW_PYTHON"
}

// placeUpgrade points at the project's code in which an upgrade shows, since it has no file of its own.
func (f *finding) placeUpgrade(r result.Result) {
	f.Callable = result.Callable{Path: "pyproject.toml", Name: r.Versions.Title(r.Path), Line: 1}
	if len(f.callers) > 0 {
		f.Path, f.Line = f.callers[0].Path, f.callers[0].Line
	}
}
