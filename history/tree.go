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
	s := &side{name: name, commit: commit.Hash.String(), files: listing{}, submodules: map[string]string{}, missing: map[string]string{}}
	return s, r.addTree(s, "", commit.TreeHash)
}

func (r *repository) addTree(s *side, prefix string, hash plumbing.Hash) error {
	tree, err := as[*object.Tree](r.objects.get(hash))
	if err != nil {
		return r.unreadable("the folders of "+s.name, err)
	}
	for _, child := range tree.Entries {
		if err := r.addObject(s, prefix+child.Name, child.Mode, child.Hash); err != nil {
			return err
		}
	}
	return nil
}

func (r *repository) addObject(s *side, name string, mode filemode.FileMode, hash plumbing.Hash) error {
	switch {
	case mode == filemode.Dir:
		return r.addTree(s, name+"/", hash)
	case mode == filemode.Submodule:
		s.submodules[name] = hash.String()
	case !r.partial || r.objects.has(hash):
		s.files[name] = entry{mode: fileMode(mode), hash: hash.String(), read: func() ([]byte, error) {
			content, err := r.objects.content(hash)
			if err != nil {
				return nil, r.unreadable(name+" in "+s.name, err)
			}
			return content, nil
		}}
	case isPython(name):
		return r.unreadable(name+" in "+s.name, plumbing.ErrObjectNotFound)
	default:
		s.missing[name] = hash.String()
	}
	return nil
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
