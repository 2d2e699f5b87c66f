package history

import (
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// named lists the files of the commit that a revision names.
func (r *repository) named(name string) (*side, error) {
	commit, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	return r.commitSide(name, commit)
}

func (r *repository) commitSide(name string, commit *object.Commit) (*side, error) {
	files := listing{}
	if err := r.addTree(files, name, "", commit.TreeHash); err != nil {
		return nil, err
	}
	r.checkOut(files)
	r.addSubmodules(files, "", nil)
	return &side{name: name, commit: commit.Hash.String(), files: files}, nil
}

func (r *repository) addTree(files listing, revision, prefix string, hash plumbing.Hash) error {
	tree, err := as[*object.Tree](r.objects.get(hash))
	if err != nil {
		return r.unreadable("the folders of "+revision, err)
	}
	for _, child := range tree.Entries {
		if err := r.addObject(files, revision, prefix+child.Name, child.Mode, child.Hash); err != nil {
			return err
		}
	}
	return nil
}

func (r *repository) addObject(files listing, revision, name string, mode filemode.FileMode, hash plumbing.Hash) error {
	switch {
	case mode == filemode.Dir:
		return r.addTree(files, revision, name+"/", hash)
	case mode == filemode.Submodule:
		files[name] = submodule(hash)
	case !r.partial || r.objects.has(hash):
		files[name] = r.blob(name+" in "+revision, fileMode(mode), hash)
	case isPython(name):
		return r.unreadable(name+" in "+revision, plumbing.ErrObjectNotFound)
	default:
		files[name] = entry{hash: hash.String()}.lacking(
			"this partial clone lacks its content; run `git fetch --refetch --no-filter`")
	}
	return nil
}

func (r *repository) blob(what string, mode fs.FileMode, hash plumbing.Hash) entry {
	return entry{mode: mode, hash: hash.String(), read: func() ([]byte, error) {
		content, err := r.objects.content(hash)
		if err != nil {
			return nil, r.unreadable(what, err)
		}
		return content, nil
	}}
}

func fileMode(mode filemode.FileMode) fs.FileMode {
	switch mode {
	case filemode.Symlink:
		return fs.ModeSymlink
	case filemode.Executable:
		return 0o755
	default:
		return 0o644
	}
}
