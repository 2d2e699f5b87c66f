// Package manual tests that what the manual and the pages at the top of the repository point to is there.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../..")

	link      = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
	testName  = regexp.MustCompile("`(Test\\w+)`")
	ownPath   = regexp.MustCompile(
		"`((?:casestudies|cmd|encode|history|internal|relational|reports|tools|witness)/[\\w/.]+)`")
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// eachMatch calls visit with the submatches of a pattern, throughout the pages.
func eachMatch(t *testing.T, pattern *regexp.Regexp, visit func(page string, match []string)) {
	t.Helper()
	pages, _ := fs.Glob(repository, "docs/*.md")
	matches := 0
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "CHANGELOG.md") {
		for _, match := range pattern.FindAllStringSubmatch(read(t, page), -1) {
			matches++
			visit(page, match)
		}
	}
	if matches == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
}

func hasAnchor(text, anchor string) bool {
	for _, title := range heading.FindAllStringSubmatch(text, -1) {
		words := notInSlug.ReplaceAllString(strings.ToLower(title[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	eachMatch(t, link, func(page string, match []string) {
		target, anchor := page, match[2]
		if match[1] != "" {
			target = path.Join(path.Dir(page), match[1])
		}
		if _, err := fs.Stat(repository, target); err != nil {
			t.Errorf("%s: %v", page, err)
		} else if anchor != "" && !hasAnchor(read(t, target), anchor) {
			t.Errorf("%s: %s has no heading %s", page, target, anchor)
		}
	})
}

func TestPathsExist(t *testing.T) {
	eachMatch(t, ownPath, func(page string, match []string) {
		if _, err := fs.Stat(repository, path.Clean(match[1])); err != nil {
			t.Errorf("%s: %v", page, err)
		}
	})
}

func TestNamedTestsExist(t *testing.T) {
	var tests strings.Builder
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case strings.HasSuffix(name, "_test.go"):
			tests.WriteString(read(t, name))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	eachMatch(t, testName, func(page string, match []string) {
		if !strings.Contains(tests.String(), "func "+match[1]+"(") {
			t.Errorf("%s: there is no %s", page, match[1])
		}
	})
}
