package result

// UpgradeEdit is the name of an edit that is a difference between two environments. Its Path is that of a package, or
// PythonUpgrade.
const UpgradeEdit = "<upgrade>"

// PythonUpgrade is the Path of the edit for the interpreter and its libraries.
const PythonUpgrade = "python"

// Environment is that of one side, where each has its own.
type Environment struct {
	// Executable is the interpreter as the user named it, and Python its version.
	Executable string `json:"executable"`
	Python     string `json:"python"`
}

// Versions are those of an upgrade. One is "" if that side lacks the package, and both are for loose files.
type Versions struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Title names an upgrade, as in "packaging 25.0 → 26.0".
func (v Versions) Title(name string) string {
	if name == PythonUpgrade {
		name = "Python"
	}
	switch {
	case v.Old == "" && v.New == "":
		return name + ", with other files"
	case v.Old == v.New:
		return name + " " + v.Old + ", with other files"
	case v.Old == "":
		return name + " " + v.New + ", added"
	case v.New == "":
		return name + " " + v.Old + ", removed"
	}
	return name + " " + v.Old + " → " + v.New
}
