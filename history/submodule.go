package history

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const submoduleMode = fs.ModeDir | fs.ModeIrregular

// submodule is the entry of a submodule whose files are still to be added.
func submodule(commit plumbing.Hash) entry { return entry{mode: submoduleMode, hash: commit.String()} }

func (e entry) isSubmodule() bool { return e.mode == submoduleMode }

// addSubmodules adds the files of each submodule: those of its commit, or with onDisk those that are checked out.
// The listing starts at a folder of the repository, which prefix names.
func (r *repository) addSubmodules(files listing, prefix string, onDisk func(*repository) (listing, error)) {
	var names []string
	for name, file := range files {
		if file.isSubmodule() && file.isGiven() {
			names = append(names, name)
		}
	}
	for _, name := range names {
		own, inner := files[name], listing(nil)
		switch sub := r.openSubmodule(prefix+name, files[".gitmodules"]); {
		case sub == nil:
		case sub.workTree != "" && onDisk != nil:
			var err error
			inner, err = onDisk(sub)
			if err != nil {
				own.hash += " with unknown changes"
			} else if head, found := sub.reference("HEAD"); found {
				own.hash = head.String()
			}
		default:
			if side, err := sub.named(own.hash); err == nil {
				inner = side.files
			}
		}
		if inner == nil {
			own = own.lacking("it is a submodule whose commit cannot be read here; " +
				"run `git submodule update --init`, and fetch in it")
		}
		files[name] = own
		for rest, file := range inner {
			files[name+"/"+rest] = file
		}
	}
}

// openSubmodule returns nil if the submodule at a path was never cloned. It is closed with the repository around it.
func (r *repository) openSubmodule(place string, gitmodules entry) *repository {
	if r.submodules[place] != nil || !filepath.IsLocal(place) {
		return r.submodules[place]
	}
	sub, gitFolder := &repository{}, ""
	folder := filepath.Join(r.workTree, place)
	if r.workTree != "" && isWithoutLinks(folder) && isGitFolder(dotGit(folder)) {
		sub.workTree, gitFolder = folder, dotGit(folder)
	} else {
		name := submoduleName(place, gitmodules)
		for _, parent := range []string{r.common, r.gitFolder} {
			if stored := filepath.Join(parent, "modules", name); filepath.IsLocal(name) && isGitFolder(stored) {
				gitFolder = stored
			}
		}
	}
	if gitFolder == "" {
		return nil
	}
	if _, err := load(sub, gitFolder); err != nil {
		return nil
	}
	r.submodules[place] = sub
	return sub
}

// submoduleName returns the name under which git keeps a submodule. It stays when the submodule is moved.
func submoduleName(place string, gitmodules entry) string {
	if !gitmodules.isGiven() || gitmodules.read == nil {
		return place
	}
	text, _ := gitmodules.read() // without it, the name is the usual one
	settings, _ := parseConfig(string(text))
	for _, s := range settings {
		if name, isPath := strings.CutSuffix(s.key, ".path"); isPath && s.value == place {
			return strings.TrimPrefix(name, "submodule.")
		}
	}
	return place
}

// maxSubmoduleFiles bounds a submodule that is read, since each run copies its files for the search.
const maxSubmoduleFiles = 5000

// leaveOutLarge marks the submodules that are too large on either side.
func leaveOutLarge(old, new listing) {
	for _, name := range keysOf(old.largeSubmodules(), new.largeSubmodules()) {
		changed := old[name].hash == new[name].hash && !sameFiles(old.below(name), new.below(name))
		for i, files := range []listing{old, new} {
			if own := files[name]; own.isSubmodule() {
				if changed && i == 1 {
					own.hash += " with changes"
				}
				files[name] = own.lacking("it is a submodule that is too large to read; compare it with --repo " + name)
			}
		}
	}
}

// largeSubmodules returns the submodules that have too many files.
func (l listing) largeSubmodules() map[string]bool {
	names := map[string]bool{}
	for name, file := range l {
		if file.isSubmodule() && len(l.below(name)) > maxSubmoduleFiles {
			names[name] = true
		}
	}
	return names
}

// matchSubmodules marks the submodules of which another side has no file. An export or an archive leaves them out.
func (l listing) matchSubmodules(other listing) {
	for name, file := range l {
		if file.isSubmodule() && file.isGiven() && !other.holds(name) {
			l[name] = file.lacking("it is a submodule of which only one side has the files")
		}
	}
}
