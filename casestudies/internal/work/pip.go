package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/casestudies/internal/manifest"
	"asbefore/internal/python"
)

func (m *Machine) interpreter(spec manifest.Spec) string {
	return cmp.Or(spec.Options.Python, m.Python, python.Default())
}

// pip runs the interpreter's own pip, and so uses the index that the user has set. -P keeps a
// pip.py in the current folder from standing in for it.
func pip(ctx context.Context, interpreter string, args ...string) (string, error) {
	fixed := []string{"-P", "-m", "pip", "--disable-pip-version-check", "--no-input"}
	said, err := run(ctx, nil, interpreter, append(fixed, args...)...)
	return string(said), err
}

// fileFlags gives pip's flags for the files of a package. To download an sdist, pip runs its setup.py.
func fileFlags(source manifest.Source) []string {
	flags := []string{"--ignore-requires-python", "--only-binary=:all:"}
	if source.Sdists {
		flags = flags[:1]
	}
	if source.Platform != "" {
		flags = append(flags, "--platform="+source.Platform)
	}
	return append(flags, "--")
}

var available = regexp.MustCompile(`(?m)^Available versions: (.*)$`)

func (m *Machine) releases(ctx context.Context, spec manifest.Spec) ([]string, error) {
	args := slices.Concat([]string{"index", "versions"}, fileFlags(spec.Source), []string{spec.Source.Package})
	said, err := pip(ctx, m.interpreter(spec), args...)
	match := available.FindStringSubmatch(said)
	if match == nil {
		return nil, fmt.Errorf("cannot list the releases: %w", cmp.Or(err, errors.New("pip names none")))
	}
	return strings.Split(match[1], ", "), nil
}

// download returns the wheel or the sdist of one release.
func (m *Machine) download(ctx context.Context, spec manifest.Spec, version string) (string, error) {
	requirement := spec.Source.Package + "==" + version
	folder, err := m.cached(ctx, "packages", Digest(spec.Source, version), func(folder string) error {
		args := append([]string{"download", "--quiet", "--no-deps", "--dest=" + folder}, fileFlags(spec.Source)...)
		_, err := pip(ctx, m.interpreter(spec), append(args, requirement)...)
		return err
	})
	if err != nil && !spec.Source.Sdists && strings.HasPrefix(err.Error(), "No matching") {
		return "", fmt.Errorf("pip finds no wheel of %s; if it has only an sdist, "+
			"sdists = true lets pip run its setup.py", requirement)
	} else if err != nil {
		return "", fmt.Errorf("cannot download %s: %w", requirement, err)
	}
	files, err := os.ReadDir(folder)
	if len(files) != 1 {
		return "", cmp.Or(err, fmt.Errorf("%s should hold one file of %s; remove that folder", folder, requirement))
	}
	return filepath.Join(folder, files[0].Name()), nil
}

// environment returns an interpreter that has the requirements, and all that was installed for them.
func (m *Machine) environment(ctx context.Context, spec manifest.Spec, requirements string) (string, []string, error) {
	base := m.interpreter(spec)
	identity, err := run(ctx, nil, base, "-I", "-c", "import sys; print(sys.base_prefix, sys.version)")
	if err != nil {
		return "", nil, fmt.Errorf("cannot run %s: %w", base, err)
	}
	const frozen = "installed.txt"
	folder, err := m.cached(ctx, "environments", Digest(string(identity), requirements), func(folder string) error {
		inner, list := filepath.Join(folder, "bin", "python"), filepath.Join(folder, "requirements.txt")
		if _, err := run(ctx, nil, base, "-I", "-m", "venv", folder); err != nil {
			return err
		}
		if err := os.WriteFile(list, []byte(requirements), 0o666); err != nil {
			return err
		}
		if _, err := pip(ctx, inner, "install", "--quiet", "--requirement="+list); err != nil {
			return err
		}
		installed, err := pip(ctx, inner, "list", "--format=freeze")
		return cmp.Or(err, os.WriteFile(filepath.Join(folder, frozen), []byte(installed), 0o666))
	})
	if err != nil {
		return "", nil, fmt.Errorf("cannot install the requirements: %w", err)
	}
	installed, err := os.ReadFile(filepath.Join(folder, frozen))
	return filepath.Join(folder, "bin", "python"), strings.Fields(string(installed)), err
}
