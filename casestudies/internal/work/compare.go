package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"asbefore/casestudies/internal/manifest"
	"asbefore/internal/result"
	"asbefore/relational/prover/dafny"
	"asbefore/relational/prover/smt"
)

// Compare does one job, in a child process, so that a crash or a hang ends only that job.
func (m *Machine) Compare(ctx context.Context, job Job) (Outcome, error) {
	outcome := Outcome{Tools: m.tools(ctx)}
	args, pair, err := m.prepare(ctx, job, &outcome)
	if err == nil {
		started := time.Now()
		comparing, cancel := limited(ctx, "the comparison", job.Spec.Limit)
		defer cancel()
		outcome.Report, err = m.compare(comparing, args)
		outcome.Seconds = float64(time.Since(started).Milliseconds()) / 1000
		if over, ok := errors.AsType[overLimit](err); ok {
			outcome.Exceeded = over.limit
		}
	}
	if err != nil {
		outcome.Failure = err.Error()
		return outcome, m.machineError(ctx)
	}
	outcome.Report.Old, outcome.Report.New = pair.Old, pair.New
	outcome.Tools["python"], outcome.Tools["sandbox"] = outcome.Report.Python, outcome.Report.Sandbox
	for _, r := range outcome.Report.Results {
		if r.Proof != nil {
			for _, prover := range r.Proof.Provers {
				outcome.Tools[prover.Name] = cmp.Or(outcome.Tools[prover.Name], prover.Version)
			}
		}
	}
	maps.DeleteFunc(outcome.Tools, func(_, version string) bool { return version == "" })
	// A full disk may have cost the comparison an answer, which must not be stored for good.
	return outcome, m.checkDisks(minFreeSpace)
}

func (m *Machine) compare(ctx context.Context, args []string) (*result.Report, error) {
	// One job each, and none of the project's own settings, so that every pair gets the same treatment.
	fixed := []string{"compare", "--format=json", "--fail-on=never", "--jobs=1", "--no-cache", "--config=" + os.DevNull}
	said, err := run(ctx, nil, m.Self, append(fixed, args...)...)
	if err != nil {
		return nil, err
	}
	report := &result.Report{}
	if err := json.Unmarshal(said, report); err != nil {
		return nil, fmt.Errorf("cannot read the comparison's report: %w", err)
	}
	return report, nil
}

// prepare fetches and installs what a job needs.
// It returns the arguments of compare, and the pair with both its commits.
func (m *Machine) prepare(ctx context.Context, job Job, outcome *Outcome) (args []string, pair Pair, err error) {
	ctx, cancel := limited(ctx, "fetching", job.Spec.FetchLimit)
	defer cancel()
	options := job.Spec.Options
	s, err := m.sources(ctx, &job)
	if err != nil {
		return nil, pair, err
	}
	interpreter := m.interpreter(job.Spec)
	requirements := strings.TrimSpace(s.requirements + "\n" + strings.Join(options.Requirements, "\n"))
	if requirements != "" {
		if interpreter, outcome.Installed, err = m.environment(ctx, job.Spec, requirements); err != nil {
			return nil, pair, err
		}
	}
	add := func(flag, value string) {
		if value != "" {
			args = append(args, flag+"="+value)
		}
	}
	add("--repo", s.repository)
	add("--python", interpreter)
	add("--dafny", m.Dafny)
	add("--z3", m.Z3)
	add("--cvc5", m.CVC5)
	add("--lean", m.Lean)
	add("--timeout", options.Timeout)
	add("--backend", options.Backend)
	add("--edited-only", strconv.FormatBool(options.EditedOnly))
	add("--no-exec", strconv.FormatBool(options.NoExec))
	add("--no-fingerprints", strconv.FormatBool(options.NoFingerprints))
	add("--allow-unsandboxed", strconv.FormatBool(m.Unsandboxed))
	for _, assumption := range options.Assume {
		args = append(args, "--assume="+assumption)
	}
	for _, overlay := range options.Overlays {
		file, err := m.overlay(ctx, overlay)
		if err != nil {
			return nil, pair, err
		}
		add(overlay.Flag, file)
	}
	return append(append(args, "--", s.sides[0], s.sides[1]), options.Select...), job.Pair, nil
}

// sources is where a job's code is on this machine.
type sources struct {
	repository   string    // "" unless the sides are commits
	sides        [2]string // commits or paths
	requirements string    // the text of the file that the manifest names
}

// sources also gives the job's pair the digests of the files that are compared.
func (m *Machine) sources(ctx context.Context, job *Job) (s sources, err error) {
	source := job.Spec.Source
	if source.URL != "" {
		return m.commits(ctx, *job)
	}
	for i, side := range []*result.Revision{&job.Pair.Old, &job.Pair.New} {
		s.sides[i] = filepath.Join(source.Folder, side.Revision)
		if source.Package != "" {
			if s.sides[i], err = m.download(ctx, job.Spec, side.Revision); err != nil {
				return s, err
			}
		}
		digest, err := digestFiles(s.sides[i])
		if err != nil {
			return s, err
		}
		side.Commit = cmp.Or(side.Commit, digest)
		if side.Commit != digest {
			return s, fmt.Errorf("%s is not what it was when the study began", s.sides[i])
		}
		if patterns := job.Spec.Options.Unpack; len(patterns) > 0 {
			if s.sides[i], err = m.unpack(ctx, s.sides[i], digest, patterns); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func (m *Machine) commits(ctx context.Context, job Job) (s sources, err error) {
	c, err := m.clone(ctx, job.Spec.Source.URL)
	if err != nil {
		return s, err
	}
	s = sources{repository: c.folder, sides: [2]string{job.Pair.Old.Commit, job.Pair.New.Commit}}
	for _, hash := range s.sides {
		// The cache may be older than the one in which the study was planned.
		if c.cached && c.commit(ctx, hash) == "" {
			if err := c.fetch(ctx, ""); err != nil {
				return s, fmt.Errorf("cannot fetch: %w", err)
			}
		}
	}
	if file := job.Spec.Options.RequirementsFile; file != "" {
		if s.requirements, err = c.git(ctx, "cat-file", "blob", job.Pair.New.Commit+":"+file); err != nil {
			return s, fmt.Errorf("cannot read the requirements: %w", err)
		}
	}
	return s, nil
}

// overlay writes out an overlay and its sidecars, since a worker does not have the manifest's folder.
func (m *Machine) overlay(ctx context.Context, overlay manifest.Overlay) (string, error) {
	folder, err := m.cached(ctx, "overlays", Digest(overlay.Files), func(folder string) error {
		err := os.Mkdir(folder, 0o777)
		for name, text := range overlay.Files {
			err = cmp.Or(err, os.WriteFile(filepath.Join(folder, filepath.Base(name)), []byte(text), 0o666))
		}
		return err
	})
	return filepath.Join(folder, filepath.Base(overlay.Name)), err
}

// tools leaves out a prover that is not found: a comparison that needs it will say so.
func (m *Machine) tools(ctx context.Context) map[string]string {
	m.askVersions.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		m.versions = map[string]string{"asbefore": m.Version, "platform": runtime.GOOS + "/" + runtime.GOARCH}
		// Such a version does not identify one build.
		if strings.Contains(m.Version, "devel") || strings.Contains(m.Version, "dirty") {
			digest, _ := digestFiles(m.Self)
			m.versions["asbefore"] += fmt.Sprintf(" %.19s", digest)
		}
		if d, err := dafny.Find(ctx, m.Dafny); err == nil {
			m.versions["dafny"] = d.Version
		}
		said, _ := run(ctx, nil, smt.Z3(m.Z3), "--version")
		if rest, found := strings.CutPrefix(string(said), "Z3 version "); found {
			m.versions["z3"], _, _ = strings.Cut(rest, " ")
		}
	})
	return maps.Clone(m.versions)
}
