package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"asbefore/internal/result"
	"asbefore/internal/tomlplace"
	"asbefore/relational/prover"
)

func into[T any](field *T, read func(any) (T, error), value any) (err error) {
	*field, err = read(value)
	return err
}

// inPart is a mistake in one item of a list, or under one key of a table.
type inPart struct {
	error
	within func(*tomlplace.Place) *tomlplace.Place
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
				return nil, inPart{err, func(p *tomlplace.Place) *tomlplace.Place { return p.Item(i) }}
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
	s = strings.TrimSpace(s)
	if strings.HasPrefix(s, "-") {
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
	glob        = wordThat("a pattern of *, ? and [...]", isGlob)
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
	return list, cmp.Or(err, prover.Validate(strings.Split(list, ",")))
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
		at := func(p *tomlplace.Place) *tomlplace.Place { return p.At(id) }
		verdict, _ := table[id].(string)
		switch expect[id] = result.Verdict(verdict); {
		case !strings.Contains(id, "::"):
			return nil, inPart{wrong(id, "PATH::NAME"), at}
		case !slices.Contains(result.Verdicts, expect[id]):
			return nil, inPart{wrong(table[id], "proved, counterexample, inconclusive or unsupported"), at}
		}
	}
	return expect, nil
}

func isGlob(s string) bool {
	_, err := path.Match(s, "")
	return err == nil
}
