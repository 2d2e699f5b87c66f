package history

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file reads git's configuration. go-git's parser refuses files that git accepts, and follows no include.

// setting is one line of a configuration file.
// Its key is section.subsection.name, in lower case but for the subsection.
type setting struct{ key, value string }

// config holds settings in the order in which git reads them, so that the last of a key counts.
type config []setting

func (c config) get(key string) string {
	for _, s := range slices.Backward(c) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

func (c config) isOn(key string, otherwise bool) bool {
	if !slices.ContainsFunc(c, func(s setting) bool { return s.key == key }) {
		return otherwise
	}
	return isTrue(c.get(key))
}

func isTrue(value string) bool {
	number, _ := strconv.Atoi(value)
	return number != 0 || slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(value))
}

var (
	configBlank   = regexp.MustCompile(`^(?:\s+|[#;].*)+`)
	configSection = regexp.MustCompile(`^\[([\w.-]*)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]`)
	configName    = regexp.MustCompile(`^([A-Za-z][A-Za-z\d-]*)[ \t]*(=?)`)
	escaped       = regexp.MustCompile(`\\(.)`)
)

// parseConfig also returns the settings that come before an error.
func parseConfig(whole string) (settings config, _ error) {
	whole = strings.ReplaceAll(strings.TrimPrefix(whole, "\ufeff"), "\r\n", "\n")
	section := ""
	for text := whole; ; {
		text = text[len(configBlank.FindString(text)):]
		if text == "" {
			return settings, nil
		}
		if header := configSection.FindStringSubmatch(text); header != nil {
			section, text = strings.ToLower(header[1])+".", text[len(header[0]):]
			if header[2] != "" {
				section += escaped.ReplaceAllString(header[2], "$1") + "."
			}
			continue
		}
		name := configName.FindStringSubmatch(text)
		if name == nil {
			return settings, fmt.Errorf("line %d is malformed", 1+strings.Count(whole[:len(whole)-len(text)], "\n"))
		}
		value := "true"
		text = text[len(name[0]):]
		if name[2] == "=" {
			value, text = parseValue(text)
		}
		settings = append(settings, setting{section + strings.ToLower(name[1]), value})
	}
}

var valueEscapes = map[byte]string{'n': "\n", 't': "\t", 'b': "\b", '\\': `\`, '"': `"`, '\n': ""}

func parseValue(text string) (value, rest string) {
	quoted, spaces := false, ""
	for ; text != ""; text = text[1:] {
		switch c := text[0]; {
		case c == '\n' || !quoted && (c == '#' || c == ';'):
			return value, text
		case !quoted && (c == ' ' || c == '\t'):
			if value != "" {
				spaces += text[:1]
			}
			continue
		case c == '"':
			value, quoted = value+spaces, !quoted
		case c == '\\' && len(text) > 1:
			text = text[1:]
			value += spaces + valueEscapes[text[0]]
		default:
			value += spaces + text[:1]
		}
		spaces = ""
	}
	return value, ""
}

// userFile returns the place of one of the user's own files for git.
func userFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")), "git", name)
}

func expandHome(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		home, _ := os.UserHomeDir()
		return home + "/" + rest
	}
	return name
}

// readConfig gathers the settings that hold in a git folder, or outside any if that is "".
func readConfig(gitFolder, common string) config {
	var files []string
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, given := os.LookupEnv("GIT_CONFIG_GLOBAL"); given {
		files = append(files, global)
	} else {
		files = append(files, userFile("config"), expandHome("~/.gitconfig"))
	}
	if gitFolder != "" {
		files = append(files, filepath.Join(common, "config"), filepath.Join(gitFolder, "config.worktree"))
	}
	reader := configReader{gitFolder: gitFolder}
	for _, s := range reader.read(files, 0) { // an include may depend on a remote that is named after it
		if strings.HasPrefix(s.key, "remote.") && strings.HasSuffix(s.key, ".url") {
			reader.remotes = append(reader.remotes, s.value)
		}
	}
	settings := reader.read(files, 0)
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range min(count, len(os.Environ())) {
		key := strings.ToLower(os.Getenv(fmt.Sprint("GIT_CONFIG_KEY_", i)))
		settings = append(settings, setting{key, os.Getenv(fmt.Sprint("GIT_CONFIG_VALUE_", i))})
	}
	return settings
}

type configReader struct {
	gitFolder string
	remotes   []string
}

// maxIncludeDepth is git's own bound.
const maxIncludeDepth = 10

func (r configReader) read(files []string, depth int) (all config) {
	for _, file := range files {
		settings, _ := parseConfig(readText(file))
		for _, s := range settings {
			all = append(all, s)
			if depth < maxIncludeDepth && r.includes(s.key, filepath.Dir(file)) {
				all = append(all, r.read([]string{from(filepath.Dir(file), expandHome(s.value))}, depth+1)...)
			}
		}
	}
	return all
}

var conditionalInclude = regexp.MustCompile(
	`^includeif\.(gitdir|gitdir/i|onbranch|hasconfig:remote\.\*\.url):(.*)\.path$`)

// includes reports whether a key, of a file in some folder, names a file that is to be read too.
func (r configReader) includes(key, folder string) bool {
	condition := conditionalInclude.FindStringSubmatch(key)
	if condition == nil || r.gitFolder == "" {
		return key == "include.path"
	}
	kind, glob := condition[1], condition[2]
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	switch kind {
	case "onbranch":
		branch, found := strings.CutPrefix(readText(filepath.Join(r.gitFolder, "HEAD")), "ref: refs/heads/")
		return found && matchesGlob(glob, branch)
	case "gitdir", "gitdir/i":
		glob = expandHome(glob)
		if strings.HasPrefix(glob, "./") {
			glob = folder + glob[1:]
		} else if !filepath.IsAbs(glob) {
			glob = "**/" + glob
		}
		return matchesGlob(glob, r.gitFolder) ||
			kind == "gitdir/i" && matchesGlob(strings.ToLower(glob), strings.ToLower(r.gitFolder))
	}
	return slices.ContainsFunc(r.remotes, func(url string) bool { return matchesGlob(glob, url) })
}

// checkFormat refuses the extensions that change how objects or references are stored.
func checkFormat(gitFolder string) error {
	settings, err := parseConfig(readText(filepath.Join(gitFolder, "config")))
	if err != nil {
		return fmt.Errorf("cannot read %s/config: %w; check it with `git config --list`", gitFolder, err)
	}
	if format := settings.get("extensions.objectformat"); format != "" && format != "sha1" {
		return errors.New("cannot read a repository with " + format +
			" hashes; export both revisions with `git archive` and compare the folders")
	}
	if format := settings.get("extensions.refstorage"); format != "" && format != "files" {
		return fmt.Errorf("cannot read references stored as %s; run `git refs migrate --ref-format=files`", format)
	}
	return nil
}
