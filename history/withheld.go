package history

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// This file keeps the user's private files out of the snapshots. A witness can print whatever project code can read.

// withholding is the reason for which a file on disk is not known to be the project's own.
type withholding string

const (
	ignored withholding = "ignored"
	hidden  withholding = "hidden"
)

var (
	// harmless matches the hidden files and folders that projects publish.
	harmless = regexp.MustCompile(`^\.(git(ignore|attributes|keep|hub|lab|-blame-ignore-revs|lab-ci\.yml)|keep|` +
		`editorconfig|mailmap|dockerignore|flake8|pylintrc|coveragerc|isort\.cfg|style\.yapf|python-version|` +
		`bumpversion\.(cfg|toml)|(pre-commit-(config|hooks)|readthedocs|travis|codecov|appveyor)\.ya?ml|` +
		`ruff\.toml|mypy\.ini|circleci|ci|azure-pipelines|buildkite|libs|dylibs)$`)
	// artifact matches what editors, test runners and builds leave behind. A difference in it is no edit.
	artifact = regexp.MustCompile(`^(build|dist|htmlcov)$|` +
		`(^|/)(\.(\w+_cache|cache|hypothesis|tox|nox|eggs|idea|vscode|` +
		`ipynb_checkpoints|DS_Store|coverage(\.[^/]*)?|[^/]*\.sw[a-p]|_[^/]*)|node_modules|` +
		`[^/]*\.(pyc|egg-info))(/|$)`)
	extension = regexp.MustCompile(`\.(so|pyd)$`)
)

func isHidden(base string) bool { return base[0] == '.' && !harmless.MatchString(base) }

func isArtifact(name string) bool { return artifact.MatchString(name) }

// sizeAndTime identifies the version of a private file. A hash in a report would let a reader test guesses of its
// content.
func sizeAndTime(full string) string {
	info, err := os.Lstat(full)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// withholdIgnoredBy withholds the untracked files that another folder's rules ignore. A copy may lack its .gitignore.
func (l listing) withholdIgnoredBy(other *diskFolder, theirs listing) {
	for name, file := range l {
		twin, found := theirs[name]
		isOnlyHere := file.untracked && (!found || twin.withheld != "")
		if isOnlyHere && other.rules.ignore(filepath.Join(other.root, name), file.mode.IsDir()) {
			l[name] = entry{mode: file.mode, disk: file.disk, untracked: true, withheld: ignored}
		}
	}
}

// onDiskAt returns where the file at name would be, if it or a folder around it is withheld.
func (l listing) onDiskAt(name string) (full string, why withholding) {
	for around := range foldersOf(name + "/x") {
		if file := l[around]; file.withheld != "" {
			return file.disk + name[len(around):], file.withheld
		}
	}
	return "", ""
}

// reconcileWithheld makes sure that withholding a file neither passes for a difference nor hides one.
func (p *Pair) reconcileWithheld(old, new listing) {
	p.copyPublished(old, new)
	p.copyPublished(new, old)
	var differing []string
	for _, name := range keysOf(old, new) {
		if old[name].withheld == "" && new[name].withheld == "" {
			continue
		}
		before, whyOld := old.onDiskAt(name)
		after, whyNew := new.onDiskAt(name)
		inBoth := sizeAndTime(before) != "" && sizeAndTime(after) != ""
		isExtension := inBoth && extension.MatchString(name)
		if isExtension && includeExtension(name, [2]listing{old, new}, [2]string{before, after}) {
			continue
		}
		if sameOnDisk(before, after, name, old, new) {
			continue
		}
		differing = append(differing, name)
		isVersion := filepath.Base(name) == "_version.py" // each build writes another
		if inBoth && !isVersion || whyOld != ignored && whyNew != ignored {
			p.withheldDiffers(name, before, after)
			p.Absent = append(p.Absent, name)
		}
	}
	if len(differing) > 0 {
		const most = 5
		p.Notes = append(p.Notes, fmt.Sprintf(
			"both sides go without %d ignored or hidden path(s) that differ, such as %s",
			len(differing), strings.Join(differing[:min(len(differing), most)], ", ")))
	}
}

func (p *Pair) withheldDiffers(name, before, after string) {
	p.unread(name, "old "+sizeAndTime(before), "new "+sizeAndTime(after),
		"it is ignored or hidden, so it may hold credentials and is not read; track it in git on both sides")
}

// includeExtension gives each side its own copy of a compiled module, which is code like any other.
func includeExtension(name string, sides [2]listing, places [2]string) bool {
	before, errOld := fromDisk(places[0])
	after, errNew := fromDisk(places[1])
	if errOld != nil || errNew != nil {
		return false
	}
	sides[0][name], sides[1][name] = before, after
	return true
}

// copyPublished replaces a withheld file by the other side's copy, where git tracks that or an archive ships it.
func (p *Pair) copyPublished(source, to listing) {
	for _, name := range keysOf(source, nil) {
		file := source[name]
		own, listed := to[name]
		if !file.isGiven() || file.untracked || file.mode.IsDir() || listed && own.isGiven() {
			continue
		}
		full, _ := to.onDiskAt(name)
		if private, err := fromDisk(full); err == nil {
			to[name] = file
			if !sameContent(private, file) {
				p.withheldDiffers(name, full, file.disk)
			}
		}
	}
}

// sameOnDisk compares two withheld files or folders, less artifacts and the files that both sides are given.
func sameOnDisk(before, after, name string, old, new listing) bool {
	if old[name].read != nil && new[name].read != nil || isArtifact(name) {
		return true
	}
	first, errOld := os.Lstat(before)
	second, errNew := os.Lstat(after)
	if errOld != nil || errNew != nil || first.Mode().Type() != second.Mode().Type() {
		return errOld != nil && errNew != nil
	}
	if !first.IsDir() {
		a, errOld := fromDisk(before)
		b, errNew := fromDisk(after)
		return first.Size() == second.Size() && errOld == nil && errNew == nil && sameContent(a, b)
	}
	children := map[string]fs.DirEntry{}
	for _, folder := range []string{before, after} {
		found, err := os.ReadDir(folder)
		if err != nil {
			return false
		}
		for _, child := range found {
			children[child.Name()] = child
		}
	}
	delete(children, "__pycache__")
	for child := range children {
		if !sameOnDisk(before+"/"+child, after+"/"+child, name+"/"+child, old, new) {
			return false
		}
	}
	return true
}
