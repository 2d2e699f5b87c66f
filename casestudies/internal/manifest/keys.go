package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"asbefore/internal/provers"
	"asbefore/internal/result"
)

// key is one that a [[repository]] table may have.
type key struct {
	wants  string
	set    func(d *draft, value any) error
	shared bool     // it may also stand in [defaults]
	needs  []string // one of these must stand beside it
}

var (
	withURL     = []string{"url"}
	withPackage = []string{"package"}
)

const (
	wantsGlob     = `a pattern, such as "v1.*"`
	wantsCount    = "a whole number above zero"
	wantsTime     = `a time above zero, such as "30s" or "5m"`
	wantsFlag     = "true or false"
	wantsOverlays = "a list of files, from the manifest's folder"
)

var keys = map[string]key{
	"name":    {wants: "the text that reports show", set: func(d *draft, v any) error { return into(&d.Name, text, v) }},
	"url":     {wants: "the URL or the path of a git repository", set: func(d *draft, v any) error { return into(&d.Source.URL, d.location, v) }},
	"package": {wants: `the name of a released package, such as "Django"`, set: func(d *draft, v any) error { return into(&d.Source.Package, packageName, v) }},
	"folder":  {wants: "the folder that holds what the pairs name", set: func(d *draft, v any) error { return into(&d.Source.Folder, d.path, v) }},

	"platform": {wants: `a wheel's platform, such as "macosx_14_0_arm64"`, needs: withPackage, set: func(d *draft, v any) error { return into(&d.Source.Platform, word, v) }},
	"unpack":   {wants: `a list of patterns, such as ["torch/**/*.py"]`, needs: withPackage, set: func(d *draft, v any) error { return into(&d.Options.Unpack, listOf(deepGlob), v) }},
	"sdists":   {wants: wantsFlag, needs: withPackage, set: func(d *draft, v any) error { return into(&d.Source.Sdists, flag, v) }},

	"pairs":    {wants: `a list of pairs, such as [["1.0", "1.1"]]`, set: func(d *draft, v any) error { return into(&d.Series.Pairs, some(listOf(pair)), v) }},
	"tags":     {wants: wantsGlob, needs: withURL, set: func(d *draft, v any) error { return into(&d.Series.Versions, glob, v) }},
	"releases": {wants: wantsGlob, needs: withPackage, set: func(d *draft, v any) error { return into(&d.Series.Versions, glob, v) }},
	"except":   {wants: `a list of patterns, such as ["*rc*"]`, needs: []string{"tags", "releases"}, set: func(d *draft, v any) error { return into(&d.Series.Except, listOf(glob), v) }},
	"last":     {wants: wantsCount, needs: []string{"tags", "releases"}, set: func(d *draft, v any) error { return into(&d.Series.Last, count, v) }},
	"commits":  {wants: wantsCount, needs: withURL, set: func(d *draft, v any) error { return into(&d.Series.Commits, count, v) }},
	"message":  {wants: `a regular expression, such as "(?i)refactor"`, needs: withURL, set: func(d *draft, v any) error { return into(&d.Series.Message, pattern, v) }},
	"branch":   {wants: "a branch, or any other revision", needs: []string{"commits", "message"}, set: func(d *draft, v any) error { return into(&d.Series.Branch, word, v) }},

	"select": {wants: `a list of selectors, such as ["src/shop/cart.py::total"]`, shared: true, set: func(d *draft, v any) error { return into(&d.Options.Select, listOf(word), v) }},
	"assume": {wants: `a list of Python expressions, such as ["n >= 0"]`, shared: true, set: func(d *draft, v any) error { return into(&d.Options.Assume, listOf(text), v) }},
	"python": {wants: "the name or the path of an interpreter", shared: true, set: func(d *draft, v any) error { return into(&d.Options.Python, d.program, v) }},

	"requirements":      {wants: `a list of requirements, such as ["click==8.1.*"]`, shared: true, set: func(d *draft, v any) error { return into(&d.Options.Requirements, listOf(word), v) }},
	"requirements-file": {wants: "a path within the repository", needs: withURL, set: func(d *draft, v any) error { return into(&d.Options.RequirementsFile, inner, v) }},

	"overlays":     {wants: wantsOverlays, shared: true, set: func(d *draft, v any) error { return into(&d.overlays[0], listOf(d.overlay("--overlay")), v) }},
	"old-overlays": {wants: wantsOverlays, shared: true, set: func(d *draft, v any) error { return into(&d.overlays[1], listOf(d.overlay("--old-overlay")), v) }},
	"new-overlays": {wants: wantsOverlays, shared: true, set: func(d *draft, v any) error { return into(&d.overlays[2], listOf(d.overlay("--new-overlay")), v) }},

	"backend":         {wants: `what --backend takes, such as "dafny,smt"`, shared: true, set: func(d *draft, v any) error { return into(&d.Options.Backend, backends, v) }},
	"edited-only":     {wants: wantsFlag, shared: true, set: func(d *draft, v any) error { return into(&d.Options.EditedOnly, flag, v) }},
	"no-exec":         {wants: wantsFlag, shared: true, set: func(d *draft, v any) error { return into(&d.Options.NoExec, flag, v) }},
	"no-fingerprints": {wants: wantsFlag, shared: true, set: func(d *draft, v any) error { return into(&d.Options.NoFingerprints, flag, v) }},
	"timeout":         {wants: wantsTime, shared: true, set: func(d *draft, v any) error { return into(&d.Options.Timeout, durationText, v) }},
	"limit":           {wants: wantsTime, shared: true, set: func(d *draft, v any) error { return into(&d.Limit, duration, v) }},
	"fetch-limit":     {wants: wantsTime, shared: true, set: func(d *draft, v any) error { return into(&d.FetchLimit, duration, v) }},

	"expect": {wants: `a table of verdicts, such as {"cart.py::total" = "proved"}`, set: func(d *draft, v any) error { return into(&d.Expect, expectations, v) }},
}

func into[T any](field *T, read func(any) (T, error), value any) (err error) {
	*field, err = read(value)
	return err
}

// inPart is a mistake in one item of a list, or under one key of a table.
type inPart struct {
	error
	within func(*place) *place
}

func wrong(value any, what string) error {
	if _, isText := value.(string); isText {
		return fmt.Errorf("%q is not %s", value, what)
	}
	return fmt.Errorf("%v is not %s", value, what)
}

func listOf[T any](read func(any) (T, error)) func(any) ([]T, error) {
	return func(value any) (all []T, err error) {
		list, fits := value.([]any)
		if !fits {
			return nil, wrong(value, "a list")
		}
		for i, item := range list {
			one, err := read(item)
			if err != nil {
				return nil, inPart{err, func(p *place) *place { return p.item(i) }}
			}
			all = append(all, one)
		}
		return all, nil
	}
}

func some[T any](read func(any) ([]T, error)) func(any) ([]T, error) {
	return func(value any) ([]T, error) {
		all, err := read(value)
		if err == nil && len(all) == 0 {
			err = errors.New("the list is empty")
		}
		return all, err
	}
}

func text(value any) (string, error) {
	s, fits := value.(string)
	switch {
	case !fits:
		return "", wrong(value, "text in quotes")
	case strings.TrimSpace(s) == "":
		return "", errors.New("the text is empty")
	case strings.ContainsFunc(s, unicode.IsControl):
		return "", wrong(value, "one line of text")
	}
	return s, nil
}

// word is text that another program is given, and must not take for an option.
func word(value any) (string, error) {
	s, err := text(value)
	if s = strings.TrimSpace(s); strings.HasPrefix(s, "-") {
		return "", fmt.Errorf("%q starts with a dash", s)
	}
	return s, err
}

func wordThat(what string, fits func(string) bool) func(any) (string, error) {
	return func(value any) (string, error) {
		s, err := word(value)
		if err == nil && !fits(s) {
			err = wrong(s, what)
		}
		return s, err
	}
}

var (
	packageName = wordThat("a package's name", regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`).MatchString)
	inner       = wordThat("a path from the repository's root", fs.ValidPath)
	deepGlob    = wordThat("a pattern of *, ** and ?", doublestar.ValidatePattern)
	glob        = wordThat("a pattern of *, ? and [...]", func(s string) bool { _, err := path.Match(s, ""); return err == nil })
)

func pattern(value any) (string, error) {
	s, err := text(value)
	if err == nil {
		_, err = regexp.Compile(s)
	}
	return s, err
}

func backends(value any) (string, error) {
	list, err := word(value)
	list = strings.ReplaceAll(list, " ", "")
	return list, cmp.Or(err, provers.Validate(strings.Split(list, ",")))
}

func pair(value any) ([2]string, error) {
	both, err := listOf(word)(value)
	if err != nil {
		return [2]string{}, err
	} else if len(both) != 2 {
		return [2]string{}, wrong(value, "an old and a new revision")
	}
	return [2]string(both), nil
}

func flag(value any) (bool, error) {
	if set, fits := value.(bool); fits {
		return set, nil
	}
	return false, wrong(value, "a boolean")
}

func count(value any) (int, error) {
	if n, _ := value.(int64); n > 0 {
		return int(n), nil
	}
	return 0, wrong(value, "a count")
}

func duration(value any) (time.Duration, error) {
	s, _ := value.(string)
	if d, _ := time.ParseDuration(s); d > 0 {
		return d, nil
	}
	return 0, wrong(value, "a length of time")
}

func durationText(value any) (string, error) {
	d, err := duration(value)
	return d.String(), err
}

func expectations(value any) (map[string]result.Verdict, error) {
	table, fits := value.(map[string]any)
	if !fits {
		return nil, wrong(value, "a table")
	}
	expect := map[string]result.Verdict{}
	for _, id := range slices.Sorted(maps.Keys(table)) {
		at := func(p *place) *place { return p.at(id) }
		verdict, _ := table[id].(string)
		switch expect[id] = result.Verdict(verdict); {
		case !strings.Contains(id, "::"):
			return nil, inPart{wrong(id, "PATH::NAME"), at}
		case !slices.Contains([]result.Verdict{result.Proved, result.Counterexample, result.Inconclusive, result.Unsupported}, expect[id]):
			return nil, inPart{wrong(table[id], "proved, counterexample, inconclusive or unsupported"), at}
		}
	}
	return expect, nil
}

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
		return "", errors.New("credentials in a URL would be stored and published, so leave them to git's credential helper")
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
		overlay, stem := Overlay{flag, filepath.Base(file), map[string]string{}}, strings.TrimSuffix(file, filepath.Ext(file))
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
