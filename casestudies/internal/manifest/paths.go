package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// remote matches scheme://host/path and git's short form for SSH, user@host:path.
	remote      = regexp.MustCompile(`^(?:[a-z+]+://[^/]*|[\w.-]+@[\w.-]+:)/*(.*?)(?:\.git)?/*$`)
	credentials = regexp.MustCompile(`^(?i:https?://[^/]*@|[a-z+]+://[^/]*:[^/]*@)`)
)

// RemotePath returns what follows the host in a URL, such as OWNER/NAME, and false for a local path.
func RemotePath(url string) (string, bool) {
	if match := remote.FindStringSubmatch(url); match != nil {
		return match[1], true
	}
	return "", false
}

func (d *draft) location(value any) (string, error) {
	url, err := word(value)
	if _, isRemote := RemotePath(url); !isRemote {
		return d.path(value)
	}
	if credentials.MatchString(url) {
		return "", errors.New("credentials in a URL would be stored and published, " +
			"so leave them to git's credential helper")
	}
	return url, err
}

func (d *draft) path(value any) (string, error) {
	name, err := text(value)
	if rest, found := strings.CutPrefix(name, "~/"); found {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(d.folder, name)
	}
	return filepath.Clean(name), err
}

// program leaves a bare name to be found on PATH.
func (d *draft) program(value any) (string, error) {
	if name, err := word(value); !strings.Contains(name, "/") {
		return name, err
	}
	return d.path(value)
}

func (d *draft) overlay(flag string) func(any) (Overlay, error) {
	return func(value any) (Overlay, error) {
		file, err := d.path(value)
		if err != nil {
			return Overlay{}, err
		}
		overlay := Overlay{flag, filepath.Base(file), map[string]string{}}
		stem := strings.TrimSuffix(file, filepath.Ext(file))
		for _, name := range []string{file, stem + ".proofs.dfy", stem + ".proofs.lean"} {
			switch content, err := os.ReadFile(name); {
			case name != file && errors.Is(err, fs.ErrNotExist):
			case err != nil:
				return overlay, err
			case !utf8.Valid(content):
				return overlay, fmt.Errorf("%s is not UTF-8", name)
			default:
				overlay.Files[filepath.Base(name)] = string(content)
			}
		}
		return overlay, nil
	}
}
