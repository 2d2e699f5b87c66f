package cache

import (
	"os"
	"path/filepath"
)

// Folder returns the folder of files that PutFolder made under a name, or "" if it is missing or has been altered.
func (c *Cache) Folder(name string) string {
	folder := filepath.Join(c.folder, name)
	if contents, err := folderKey(folder); err != nil || !c.Get(NewKey(name, contents), new(bool)) {
		return ""
	}
	return folder
}

// PutFolder has fill write some files, which then replace those under a name. They do not count towards the limit.
func (c *Cache) PutFolder(name string, fill func(folder string) error) error {
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(c.folder, name+".")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return err
	}
	contents, err := folderKey(draft)
	if err != nil {
		return err
	}
	c.Put(NewKey(name, contents), true)
	_ = os.RemoveAll(filepath.Join(c.folder, name))
	return os.Rename(draft, filepath.Join(c.folder, name))
}

func folderKey(folder string) (Key, error) {
	return Contents(os.DirFS(folder), func(string) bool { return true })
}
