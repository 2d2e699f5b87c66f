package main

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"asbefore/internal/cache"
)

// step is one of a workflow or of a composite action.
type step struct {
	ID, Uses, Run, If string
	Env, With         map[string]string
}

func readYAML[T any](t *testing.T, file string) (value T) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", file))
	if err == nil {
		err = yaml.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func read(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}

// runner imitates GitHub's. It runs the shell steps of our actions as they are, and stands in for the actions that they
// use.
type runner struct {
	t *testing.T
	// temp outlasts a job, so that Go finds the binary up to date.
	temp      string
	artifacts map[string]string
	// installs runs the step that installs with pip. Otherwise the command is the one that the tests are built into.
	installs bool
	caches   []savedCache
	runs     int
}

// savedCache is a copy of a folder, under its key.
type savedCache struct{ key, copy string }

// ranJob is what a job left.
type ranJob struct {
	failed       bool
	log, summary string
	context      map[string]string
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// use runs a step that uses OWNER/asbefore, or an action in a folder of it.
func (r *runner) use(used step, workspace, eventName string, event any, env ...string) (job ranJob) {
	t := r.t
	t.Helper()
	folder, _, _ := strings.Cut(strings.TrimPrefix(used.Uses, "OWNER/asbefore"), "@")
	action := readYAML[struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}](t, folder+"/action.yml")
	actionPath, _ := filepath.Abs("../.." + folder)
	files := t.TempDir()
	r.runs++
	encoded, _ := json.Marshal(event)
	write(t, files+"/event", string(encoded))

	job.context = map[string]string{
		"github.action_path": actionPath, "runner.temp": r.temp, "github.token": "workflow-token",
		"github.event.workflow_run.id": "1",
	}
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(match string) string {
			name := expression.FindStringSubmatch(match)[1]
			if _, known := job.context[name]; !known && !strings.HasPrefix(name, "steps.") {
				t.Fatalf("unknown expression %s", match)
			}
			return job.context[name]
		})
	}
	for name, input := range action.Inputs {
		job.context["inputs."+name] = expand(input.Default)
	}
	for name, value := range used.With {
		if _, known := action.Inputs[name]; !known {
			t.Fatalf("%s has no input %s", used.Uses, name)
		}
		job.context["inputs."+name] = value
	}
	// If these tests themselves run in CI, its token, its address and its event must not reach the steps.
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT") || strings.HasPrefix(v, "CI") || strings.HasPrefix(v, cache.Variable)
	})
	for _, s := range action.Runs.Steps {
		switch name, _, _ := strings.Cut(s.Uses, "@"); {
		case name == "actions/upload-artifact" && strings.Contains(s.If, "!cancelled()"):
			if file := expand(s.With["path"]); file != "" {
				r.artifacts = map[string]string{expand(s.With["name"]) + "/" + filepath.Base(file): read(file)}
			}
		case strings.HasPrefix(name, "actions/cache/"):
			r.cache(s, expand, job.failed)
		case job.failed:
		case s.ID == "install" && !r.installs:
		case name == "actions/setup-go":
			if read(expand(s.With["go-version-file"])) == "" {
				t.Fatalf("no go.mod at %s", s.With["go-version-file"])
			}
		case name == "actions/download-artifact":
			into := expand(s.With["path"])
			if os.RemoveAll(into) != nil || os.Mkdir(into, 0o755) != nil {
				t.Fatalf("cannot make %s", into)
			}
			for file, text := range r.artifacts {
				if filepath.Dir(file) == expand(s.With["pattern"]) {
					write(t, filepath.Join(into, filepath.Base(file)), text)
				}
			}
		case name != "" || strings.Contains(s.Run, "${{"):
			t.Fatalf("an unknown action, or an expression pasted into a script: %+v", s)
		default:
			cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
			cmd.Dir = workspace
			cmd.Env = slices.Concat(inherited, env, []string{
				"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + eventName, "GITHUB_EVENT_PATH=" + files + "/event",
				"GITHUB_ACTION_PATH=" + actionPath,
				"GITHUB_OUTPUT=" + files + "/output", "GITHUB_PATH=" + files + "/path",
				"GITHUB_STEP_SUMMARY=" + files + "/summary", "RUNNER_TEMP=" + r.temp,
				"PATH=" + strings.ReplaceAll(read(files+"/path"), "\n", ":") + os.Getenv("PATH"),
				"GIT_CONFIG_GLOBAL=/dev/null", "GITHUB_JOB=compare", "GITHUB_RUN_ID=" + strconv.Itoa(r.runs),
				"GITHUB_RUN_ATTEMPT=1",
			})
			for _, name := range slices.Sorted(maps.Keys(s.Env)) {
				cmd.Env = append(cmd.Env, name+"="+expand(s.Env[name]))
			}
			write(t, files+"/output", "")
			log, err := cmd.CombinedOutput()
			job.log, job.failed = job.log+string(log), err != nil
			for line := range strings.Lines(read(files + "/output")) {
				name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
				job.context["steps."+s.ID+".outputs."+name] = value
			}
		}
	}
	job.summary = read(files + "/summary")
	return job
}

// cache restores the newest copy whose key matches, or saves one. A job starts without the folder.
func (r *runner) cache(s step, expand func(string) string, failed bool) {
	key, folder := expand(s.With["key"]), expand(s.With["path"])
	saves := strings.HasPrefix(s.Uses, "actions/cache/save@")
	if !saves && os.RemoveAll(folder) != nil {
		r.t.Fatalf("cannot remove %s", folder)
	}
	for _, needed := range regexp.MustCompile(`(steps\.\S+) != ''`).FindAllStringSubmatch(s.If, -1) {
		if expand("${{ "+needed[1]+" }}") == "" {
			return
		}
	}
	from, to := "", folder
	switch {
	case failed && !strings.Contains(s.If, "!cancelled()"):
	case saves:
		from, to = folder, filepath.Join(r.t.TempDir(), "saved")
		r.caches = append(r.caches, savedCache{key, to})
	default:
		for _, saved := range r.caches {
			if strings.HasPrefix(saved.key, expand(s.With["restore-keys"])) {
				from = saved.copy
			}
		}
	}
	if from != "" {
		if out, err := exec.Command("cp", "-pR", from, to).CombinedOutput(); err != nil {
			r.t.Fatalf("%v: %s", err, out)
		}
	}
}

// repository is a folder in which to run git.
type repository struct {
	t   *testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	r := repository{t, t.TempDir()}
	r.git("init", "-q", "-b", "main")
	return r
}

func (r repository) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git",
		append([]string{"-C", r.dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %s", args, out)
	}
	return strings.TrimSpace(string(out))
}

// commit writes a file, commits all, and returns the commit.
func (r repository) commit(file, text string) string {
	write(r.t, filepath.Join(r.dir, file), text)
	r.git("add", "-A")
	r.git("commit", "-q", "-m", "Edit "+file)
	return r.git("rev-parse", "HEAD")
}

// trialMerge makes refs/pull/7/merge of main and topic, as GitHub does after a push.
func (r repository) trialMerge() {
	r.git("checkout", "-q", "--detach", "main")
	r.git("merge", "-q", "--no-ff", "-m", "Merge\n\nparent of nothing", "topic")
	r.git("update-ref", "refs/pull/7/merge", "HEAD")
	r.git("checkout", "-q", "topic")
}

// checkout does what actions/checkout does.
func (r repository) checkout(ref, depth string) repository {
	clone := newRepository(r.t)
	clone.git("remote", "add", "origin", "file://"+r.dir)
	clone.git("fetch", "-q", "--no-tags", "--depth="+depth, "origin", ref)
	clone.git("checkout", "-q", "FETCH_HEAD")
	return clone
}
