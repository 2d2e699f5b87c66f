package api

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/result"
)

//go:embed templates/provider.py
var providerTemplate string

const (
	emptyTable = "RECORDED: list[tuple[str, str, str]] = []"

	fixturesHead = `"""Consumer fixtures: ` +
		`each replaces one public function or class by a mock that enforces its signature.

Use them with "from %s import *" in conftest.py.
"""

import pkgutil as _pkgutil
import sys as _sys
from typing import Any as _Any
from unittest import mock as _mock

import pytest


def _replace(monkeypatch: pytest.MonkeyPatch, module: str, name: str) -> _Any:
    """Replace the object in every module that has imported it, under whatever name."""
    real = getattr(_pkgutil.resolve_name(module), name)
    mock = _mock.create_autospec(real)
    for loaded in list(_sys.modules.values()):
        if type(loaded) is type(_sys):
            for key in [key for key, value in vars(loaded).items() if value is real]:
                monkeypatch.setattr(loaded, key, mock)
    return mock
`
	fixture = `

@pytest.fixture
def %s(monkeypatch: pytest.MonkeyPatch) -> _Any:
    return _replace(monkeypatch, %s, %s)
`
	checksumFormat = "# Written by `asbefore api tests`, which replaces this file for as long as it is unedited: %.8x\n"
	// Formatters and linters are asked to keep off, since their changes would count as edits.
	noLint = "# fmt: off\n# isort: skip_file\n# ruff: noqa\n"
)

// pytestFile is a file to write. The project's text enters it only as string literals and as identifiers of our own.
type pytestFile struct{ name, text, holds string }

// pytestFiles returns the provider tests and the consumer fixtures for some modules.
func pytestFiles(modules []*module) []pytestFile {
	var rows, fixtures []string
	taken := map[string]bool{}
	for _, m := range modules {
		rows = append(rows, tableRows(m.name, "", m.entries)...)
		for _, e := range m.entries {
			if e.kind == kindFunction || e.kind == kindClass {
				name := identifier("mock_" + m.name + "_" + e.name)
				for taken[name] {
					name += "_"
				}
				taken[name] = true
				fixtures = append(fixtures, fmt.Sprintf(fixture, name, strconv.Quote(m.name), strconv.Quote(e.name)))
			}
		}
	}
	stem := identifier(commonName(modules))
	table := strings.TrimSuffix(emptyTable, "]") + "\n" + strings.Join(rows, "") + "]"
	tests := strings.Replace(providerTemplate, emptyTable, table, 1)
	mocks := fmt.Sprintf(fixturesHead, stem+"_fixtures") + strings.Join(fixtures, "")
	return []pytestFile{
		{"test_" + stem + "_interface.py", tests, result.Counted(len(rows), "test", "tests")},
		{stem + "_fixtures.py", mocks, result.Counted(len(fixtures), "fixture", "fixtures")},
	}
}

// tableRows returns a row of the provider tests' table for each entry and member. Go's quoting is valid Python.
func tableRows(module, prefix string, entries []*entry) (rows []string) {
	for _, e := range entries {
		f := e.last()
		statement := f.open
		if !e.kind.isSimple() {
			statement = strings.Join(slices.Concat(f.decoratorLines(""), []string{f.head() + ": ..."}), "\n")
		}
		rows = append(rows, fmt.Sprintf("    (%q, %q, %q),\n", module, prefix+e.name, statement))
		rows = append(rows, tableRows(module, prefix+e.name+".", e.members)...)
	}
	return rows
}

// commonName returns the package that holds all the modules or, where none does, the first one's top name.
func commonName(modules []*module) string {
	if len(modules) == 0 {
		return "empty"
	}
	first := slices.MinFunc(modules, func(a, b *module) int { return strings.Compare(a.name, b.name) })
	parts := strings.Split(first.name, ".")
	for _, m := range modules {
		for len(parts) > 1 && !strings.HasPrefix(m.name+".", strings.Join(parts, ".")+".") {
			parts = parts[:len(parts)-1]
		}
	}
	return strings.Join(parts, ".")
}

var notInIdentifier = regexp.MustCompile(`^\p{Nd}|[^\p{Lu}\p{Ll}\p{Lo}\p{Nd}_]`)

func identifier(text string) string { return notInIdentifier.ReplaceAllString(text, "_") }

// withChecksum puts a line with a checksum above a file's text.
func withChecksum(text string) string { return checksumLine(noLint+text) + noLint + text }

func checksumLine(text string) string {
	return fmt.Sprintf(checksumFormat, sha256.Sum256([]byte(text)))
}

// isUnedited reports whether a file is as it was written, its line ends aside.
func isUnedited(file string) bool {
	first, rest, _ := strings.Cut(strings.Join(splitLines(file), "\n"), "\n")
	return first+"\n" == checksumLine(rest)
}
