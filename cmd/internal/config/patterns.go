package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is PATH[::NAME]. A folder stands for what is in it, and a class or a function for what is defined in it.
type Pattern string

func (p Pattern) parts() (place, name string) {
	place, name, _ = strings.Cut(string(p), "::")
	return strings.TrimPrefix(path.Clean(place), "/"), name
}

func (p Pattern) valid() bool {
	place, name := p.parts()
	return p != "" && doublestar.ValidatePattern(place) && doublestar.ValidatePattern(name)
}

// Matches reports whether the pattern covers a callable of a file.
func (p Pattern) Matches(file, callable string) bool {
	_, name := p.parts()
	return p.MatchesPath(file) &&
		(name == "" || doublestar.MatchUnvalidated(name, callable) || doublestar.MatchUnvalidated(name+".*", callable))
}

// MatchesPath reports whether the pattern's PATH covers a file.
func (p Pattern) MatchesPath(file string) bool {
	place, _ := p.parts()
	return place == "." || doublestar.MatchUnvalidated(place, file) || doublestar.MatchUnvalidated(place+"/**", file)
}

// Any reports whether any of some patterns covers a callable of a file.
func Any(patterns []Pattern, file, callable string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.Matches(file, callable) })
}
