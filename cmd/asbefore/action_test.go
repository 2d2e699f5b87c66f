package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"asbefore/reports/comment"
	fake "asbefore/reports/comment/commenttest"
)

type object = map[string]any

type workflow struct {
	Name        string
	On          any
	Permissions map[string]string
	Jobs        map[string]struct{ Steps []step }
}

func pullRequestEvent(base, head string) object {
	return object{
		"pull_request": object{
			"number": 7, "base": object{"sha": base}, "head": object{"sha": head, "ref": "$(exit 9)", "repo": nil},
		},
	}
}

// TestActions shares one build of the real binary among its parts.
func TestActions(t *testing.T) {
	temp := t.TempDir()
	t.Run("pull request", func(t *testing.T) { playPullRequest(t, &runner{t: t, temp: temp}) })
	t.Run("pushes", func(t *testing.T) { playPushes(t, &runner{t: t, temp: temp, installs: *slow}) })
	t.Run("bases", func(t *testing.T) { findBases(t, temp) })
}

// playPullRequest runs the two workflows to copy after each push to a fork's branch.
func playPullRequest(t *testing.T, r *runner) {
	checking, posting := readYAML[workflow](t, "examples/workflows/github/asbefore.yml"),
		readYAML[workflow](t, "examples/workflows/github/asbefore-comment.yml")
	checks, posts := checking.Jobs["compare"].Steps, posting.Jobs["comment"].Steps
	if len(checking.Permissions) != 1 || checking.Permissions["contents"] != "read" || len(posts) != 1 {
		t.Fatalf("the job that runs the code must only read, and the job that writes must only post: %+v, %+v",
			checking, posting)
	}
	if follows := posting.On.(object)["workflow_run"].(object)["workflows"].([]any); follows[0] != checking.Name {
		t.Fatalf("the comment follows %v", follows)
	}
	shop := func(half string) string {
		return "def _half(n: int) -> int:\n    return " + half +
			"\n\n\ndef price(n: int) -> int:\n    return _half(n) + 5\n"
	}
	origin := newRepository(t)
	base := origin.commit("shop.py", shop("n // 2"))
	origin.git("branch", "topic")
	origin.commit("other.py", "def unrelated():\n    return 1\n")
	origin.git("checkout", "-q", "topic")
	server := fake.Start(t, fake.State{Pulls: []fake.Pull{{Number: 7, Repository: 2, Branch: "fork:topic"}}})

	post := func(head string) ranJob {
		run := object{
			"event": "pull_request", "head_sha": head, "head_branch": "topic",
			"head_repository": object{"id": 2, "owner": object{"login": "fork"}},
		}
		return r.use(posts[0], t.TempDir(), "workflow_run", object{"workflow_run": run}, "GITHUB_API_URL="+server.URL,
			"GITHUB_REPOSITORY="+fake.Project)
	}
	push := func(head string, fails bool, wants ...string) string {
		t.Helper()
		origin.trialMerge()
		server.Push(head)
		clone := origin.checkout("refs/pull/7/merge", checks[0].With["fetch-depth"])
		clone.git("remote", "remove", "origin") // as in a private repository, with no credentials kept
		checked := r.use(checks[len(checks)-1], clone.dir, "pull_request", pullRequestEvent(base, head))
		if checked.failed != fails || strings.Contains(checked.log, "::error file=shop.py,line=1,") != fails {
			t.Fatalf("want a failure: %v; got:\n%s", fails, checked.log)
		}
		posted := post(head)
		comments := server.State().Comments
		if posted.failed || len(comments) != 1 {
			t.Fatalf("%s\n%v", posted.log, comments)
		}
		for _, want := range append(wants, head, checked.summary) {
			if want == "" || !strings.Contains(comments[0].Body, want) {
				t.Fatalf("no %q in:\n%s", want, comments[0].Body)
			}
		}
		return comments[0].Body
	}

	if early := post(base); early.failed || !strings.Contains(early.log, "saved no report") {
		t.Fatal(early.log)
	}
	first := origin.commit("shop.py", shop("n // 2 + 100"))
	push(first, true, "The one edit differs", "#### `_half` in `shop.py:1`", "from shop import price", "# new: 10")
	body := push(origin.commit("shop.py", shop("n // 2 + 700")), true, "The one edit differs", "# new: 70")
	if late := post(first); late.failed || server.State().Comments[0].Body != body {
		t.Fatalf("a run for an earlier push changed the comment: %s", late.log)
	}

	paste := exec.Command("bash", "-c",
		strings.Replace(regexp.MustCompile(`asbefore allow .*`).FindString(body), "WHY", "prices rose", 1))
	paste.Dir = origin.dir
	if out, err := paste.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", paste, out)
	}
	push(origin.commit("CHANGES", "Prices rose.\n"), false, "### asbefore: The one edit is allowed; ",
		"1 setting changed.\n", "Allowed because: prices rose")
	push(origin.commit("shop.py", shop("n // 2 + 900")), true, "The one edit differs", "# new: 90", "lapsed")
}

// playPushes pushes twice to a branch of the repository itself, and then from a fork. Each job has a new environment.
func playPushes(t *testing.T, r *runner) {
	origin := newRepository(t)
	base := origin.commit("shop.py", "def half(n: int) -> int:\n    return n // 2\n")
	origin.git("checkout", "-q", "-b", "topic")
	env := filepath.Join(t.TempDir(), "env")
	push := func(head string, from int) (reused bool) {
		t.Helper()
		renew := exec.Command("python3", "-m", "venv", "--clear", "--without-pip", env)
		if out, err := renew.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		event := object{"pull_request": object{
			"base": object{"sha": base, "repo": object{"id": 1}},
			"head": object{"sha": head, "repo": object{"id": from}},
		}}
		job := r.use(step{Uses: "OWNER/asbefore@REF", With: map[string]string{"arguments": "--backend=smt"}},
			origin.dir, "pull_request", event, "VIRTUAL_ENV="+env)
		report, err := comment.Read(job.context["steps.compare.outputs.report"])
		if err != nil || job.context["steps.compare.outputs.status"] != "1" {
			t.Fatalf("%v: %s", err, job.log)
		}
		return report.Results[0].Reused
	}
	if push(origin.commit("shop.py", "def half(n: int) -> int:\n    return n // 3\n"), 1) {
		t.Error("the first push found a cache")
	}
	second := origin.commit("README.md", "Halves.\n")
	if !push(second, 1) {
		t.Error("the second push searched again")
	}
	if push(second, 2) || len(r.caches) != 2 {
		t.Errorf("a fork's pull request used the cache, or saved it: %v", r.caches)
	}
}

func findBases(t *testing.T, temp string) {
	origin := newRepository(t)
	origin.commit("a b.py", "def f():\n    return 1\n")
	fork := origin.commit("README", "1")
	origin.git("branch", "topic")
	stale := origin.commit("README", "2")
	tip := origin.commit("README", "3")
	origin.git("checkout", "-q", "topic")
	before := origin.commit("CHANGELOG.md", "1")
	head := origin.commit("CHANGELOG.md", "2")
	origin.trialMerge()
	const merge = "refs/pull/7/merge"
	pull := pullRequestEvent(stale, head)
	for name, c := range map[string]struct {
		ref, eventName string
		event          object
		offline        bool
		with           map[string]string
		base, failure  string
	}{
		"trial merge": {ref: merge, eventName: "pull_request", event: pull, base: tip},
		"head":        {ref: "topic", eventName: "pull_request", event: pull, base: fork},
		"trial merge offline": {
			ref: merge, eventName: "pull_request", event: pull, offline: true, failure: "`fetch-depth: 2`",
		},
		"head offline": {
			ref: "topic", eventName: "pull_request", event: pull, offline: true, failure: "`fetch-depth: 0`",
		},
		"queue": {
			ref: merge, eventName: "merge_group", event: object{"merge_group": object{"base_sha": tip}}, base: tip,
		},
		"push": {ref: "topic", eventName: "push", event: object{"before": before}, base: before},
		"new branch": {
			ref: "topic", eventName: "push", event: object{"before": strings.Repeat("0", 40)},
			failure: "Set the `base` input",
		},
		"can write": {
			ref: merge, eventName: "pull_request_target", event: pull, with: map[string]string{"base": "HEAD"},
			failure: "Use `on: pull_request`",
		},
		"named": {
			ref: "topic", eventName: "schedule",
			with: map[string]string{"base": "HEAD", "arguments": "a b.py::f\r\n\n  --no-exec\n"}, base: head,
		},
		"named but cut off": {
			ref: "topic", eventName: "schedule", with: map[string]string{"base": "v1"}, failure: "fetch-depth: 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			clone := repository{t, origin.dir}.checkout(c.ref, "1")
			if c.offline {
				clone.git("remote", "remove", "origin")
			}
			job := (&runner{t: t, temp: temp}).use(step{Uses: "OWNER/asbefore@REF", With: c.with}, clone.dir,
				c.eventName, c.event)
			status, file := job.context["steps.compare.outputs.status"], job.context["steps.compare.outputs.report"]
			if c.failure != "" {
				if !job.failed || status != "3" || file != "" || !strings.Contains(job.log, c.failure) {
					t.Fatalf("status %q, want %q in:\n%s", status, c.failure, job.log)
				}
				return
			}
			report, err := comment.Read(file)
			if err != nil || job.failed || status != "0" || report.Old.Commit != c.base ||
				(len(report.Results) == 1) != (c.with != nil) {
				t.Fatalf("got %+v, %v, want the base %s:\n%s", report, err, c.base, job.log)
			}
		})
	}
}

func TestPreCommitHooksAreCommands(t *testing.T) {
	hooks := readYAML[[]struct {
		Entry string
		Args  []string
		Needs string `yaml:"minimum_pre_commit_version"`
	}](t, ".pre-commit-hooks.yaml")
	for _, hook := range hooks {
		cmd, args, err := rootCommand().Find(slices.Concat(strings.Fields(hook.Entry)[1:], hook.Args))
		if err != nil || cmd.CommandPath() != hook.Entry || cmd.ParseFlags(args) != nil ||
			cmd.ValidateArgs(cmd.Flags().Args()) != nil {
			t.Errorf("%v is no command: %v", hook, err)
		}
		if hook.Needs != "3.2.0" {
			t.Errorf("%v does not ask for the first pre-commit that knows its stage", hook)
		}
	}
	if len(hooks) != 2 {
		t.Error(hooks)
	}
}
