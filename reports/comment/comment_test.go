package comment

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"asbefore/internal/result"
	fake "asbefore/reports/comment/commenttest"
)

var head = strings.Repeat("ab", 20)

func differing(names ...string) *result.Report {
	report := &result.Report{Old: result.Revision{Revision: "main"}, New: result.Revision{Revision: "HEAD"}}
	for _, name := range names {
		report.Results = append(report.Results, result.Result{
			Path: "shop.py", Name: name, Edited: true, Verdict: result.Counterexample, Reason: "returns another value",
			Witness: &result.Witness{Code: name + "('é')", Old: "0", New: "1"},
		})
	}
	return report
}

func written(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file.json")
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

// job is a CI job for pull request 7, with the server that it posts to.
type job struct {
	*fake.Server
	t      *testing.T
	env    map[string]string
	target Target
	pauses []time.Duration
}

func start(t *testing.T, host string, state fake.State) *job {
	state.Pulls = append([]fake.Pull{{Number: 7, Repository: 2, Branch: "fork:fix/a&b", Commit: head}}, state.Pulls...)
	j := &job{Server: fake.Start(t, state), t: t, target: Target{Wait: 5 * time.Minute}}
	j.env = map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_API_URL": j.URL, "GITHUB_REPOSITORY": fake.Project,
		"GITHUB_TOKEN":      fake.WorkflowToken,
		"GITHUB_EVENT_PATH": written(t, `{"pull_request": {"number": 7, "head": {"sha": "`+head+`", "repo": null}}}`),
	}
	if host == GitLab {
		j.env = map[string]string{
			"GITLAB_CI": "true", "CI_API_V4_URL": j.URL + "/api/v4/", "CI_MERGE_REQUEST_PROJECT_ID": fake.Project,
			"CI_MERGE_REQUEST_IID": "7", "CI_COMMIT_SHA": head, "GITLAB_TOKEN": fake.UserToken + "\n",
		}
	}
	waiting := sleep
	t.Cleanup(func() { sleep = waiting })
	sleep = func(_ context.Context, pause time.Duration) error {
		j.pauses = append(j.pauses, pause)
		return nil
	}
	return j
}

// post fails the test unless what Post says, or "error: " and its error, holds want.
func (j *job) post(report *result.Report, want string) string {
	j.t.Helper()
	var did string
	target, err := j.target.Complete(func(name string) string { return j.env[name] })
	if err == nil {
		did, err = Post(j.t.Context(), report, target)
	}
	if err != nil {
		did = "error: " + err.Error()
	}
	if !strings.Contains(did, want) {
		j.t.Fatalf("got %q, want %q", did, want)
	}
	return did
}

func (j *job) afterRun(event string) {
	j.env["GITHUB_EVENT_PATH"] = written(j.t, `{"workflow_run": {"event": "`+event+`", "head_sha": "`+head+
		`", "head_branch": "fix/a&b", "head_repository": {"id": 2, "owner": {"login": "fork"}}, "pull_requests": []}}`)
}

func onEachHost(t *testing.T, test func(t *testing.T, host, me string)) {
	t.Run(GitHub, func(t *testing.T) { test(t, GitHub, actionsBot) })
	t.Run(GitLab, func(t *testing.T) { test(t, GitLab, "robot") })
}

func TestOneCommentIsKeptCurrentAmongOthers(t *testing.T) {
	onEachHost(t, func(t *testing.T, host, me string) {
		others := []fake.Comment{
			{Number: 7, Author: "visitor", Body: marker + "a copy"},
			{Number: 7, Author: me, Body: "another tool quotes " + marker},
			{Number: 8, Author: me, Body: marker + "elsewhere"},
		}
		others = append(others, slices.Repeat([]fake.Comment{{Number: 7, Author: "visitor", Body: "+1"}}, 250)...)
		j := start(t, host, fake.State{Comments: slices.Clone(others)})
		j.post(differing(), "Posted nothing: no edit can make")
		for _, step := range []struct {
			report     *result.Report
			did, holds string
		}{
			{differing("first"), "Posted a comment on", "first('é')"},
			{differing("first"), "is up to date", head},
			{differing("second"), "Edited the comment", "second('é')"},
			{differing(), "Edited the comment", "no edit to judge"},
		} {
			j.post(step.report, step.did)
			got := j.State().Comments
			if len(got) != len(others)+1 || !slices.Equal(got[:len(others)], others) ||
				!strings.Contains(got[len(others)].Body, step.holds) {
				t.Fatalf("after %q there are %d comments: %v … %v", step.did, len(got), got[:3], got[len(got)-1])
			}
		}
	})
}

func TestALongReportIsCutToTheHostsLimit(t *testing.T) {
	var names []string
	for i := range 12000 {
		names = append(names, fmt.Sprint("größe", i))
	}
	onEachHost(t, func(t *testing.T, host, _ string) {
		j := start(t, host, fake.State{})
		j.post(differing(names...), "Posted a comment")
		body := j.State().Comments[0].Body
		left := fmt.Sprintf("%d of 12000 differences", 12000-strings.Count(body, "```python"))
		if len(body) < hosts[host].limit*9/10 || !strings.Contains(body, left) {
			t.Errorf("%d bytes, which end %s", len(body), body[len(body)-400:])
		}
	})
}

func TestARunThatAPushOvertookPostsNothing(t *testing.T) {
	onEachHost(t, func(t *testing.T, host, _ string) {
		j := start(t, host, fake.State{})
		j.Push(strings.Repeat("c", 40))
		j.post(differing("f"), "has abababa as its latest commit")
		if host == GitHub {
			j.afterRun("pull_request")
			j.post(differing("f"), "has abababa as its latest commit")
		}
		if got := j.State().Comments; len(got) > 0 {
			t.Error(got)
		}
		j.target.Number = 7
		j.post(differing("f"), "Posted a comment")
	})
}

func TestAWorkflowRunFindsItsOwnPullRequest(t *testing.T) {
	j := start(t, GitHub, fake.State{Pulls: []fake.Pull{
		{Number: 8, Repository: 3, Branch: "other:fix/a&b", Commit: head},
		{Number: 9, Repository: 4, Branch: "fork:fix/a&b", Commit: head},
		{Number: 10, Repository: 2, Branch: "fork:copy", Commit: head},
	}})
	j.afterRun("pull_request")
	j.post(differing("f"), "Posted a comment on pull request 7.")
	j.afterRun("push")
	j.post(differing("f"), "error: no pull request started this run")

	j = start(t, GitHub, fake.State{
		Pulls: []fake.Pull{{Number: 8, Repository: 2, Branch: "fork:fix/a&b", Commit: head}},
	})
	j.afterRun("pull_request")
	j.post(differing("f"), "error: pull requests 7 and 8 come from the same branch")
}

func TestOtherKindsOfTokenEditTheirOwnComments(t *testing.T) {
	j := start(t, GitHub, fake.State{})
	j.env["GITHUB_TOKEN"] = fake.AppToken
	j.post(differing("f"), "pass --author 'checker[bot]'")
	j.env["GITHUB_TOKEN"] = fake.UserToken
	j.post(differing("f"), "Posted a comment on pull request 7.")
	j.post(differing("user"), "Edited")
	j.env["GITHUB_TOKEN"], j.target.Author = fake.AppToken, "checker[bot]"
	j.post(differing("app"), "Edited")
	got := j.State().Comments
	if len(got) != 2 || !strings.Contains(got[0].Body, "app(") || !strings.Contains(got[1].Body, "user(") {
		t.Error(got)
	}
}

// failing fails the first few requests whose method and path start with prefix.
func failing(prefix string, times, status int, message string, header ...string) fake.State {
	return fake.State{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		if times == 0 || !strings.HasPrefix(r.Method+" "+r.URL.Path, prefix) {
			return false
		}
		times--
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		fake.Fail(w, status, message)
		return true
	}}
}

func TestLimitsAndFailures(t *testing.T) {
	const s, posted = time.Second, "Posted a comment on pull request 7."
	clock := time.Unix(1e9, 0).UTC()
	date, reset := clock.Format(http.TimeFormat), strconv.FormatInt(clock.Unix()+90, 10)
	for name, c := range map[string]struct {
		state  fake.State
		pauses []time.Duration
		want   string
	}{
		"retry-after first": {
			failing("POST", 1, 403, "", "Retry-After", "7", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset),
			[]time.Duration{7 * s}, posted,
		},
		"retry-after date": {
			failing("POST", 1, 429, "", "Date", date, "Retry-After", clock.Add(5*s).Format(http.TimeFormat)),
			[]time.Duration{5 * s}, posted,
		},
		"reset": {
			failing("GET /user", 1, 403, "", "Date", date, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset),
			[]time.Duration{90 * s}, posted,
		},
		"GitLab's reset": {
			failing("GET", 1, 429, "", "Date", date, "RateLimit-Remaining", "0", "RateLimit-Reset", reset),
			[]time.Duration{90 * s}, posted,
		},
		"secondary": {
			failing("POST", 2, 403, "You have exceeded a secondary rate limit"),
			[]time.Duration{60 * s, 120 * s}, posted,
		},
		"forbidden": {
			failing("POST", 1, 403, "No", "X-RateLimit-Remaining", "9", "X-RateLimit-Reset", reset),
			nil, "403 Forbidden (No); GITHUB_TOKEN needs `pull-requests: write`",
		},
		"moved for now": {failing("POST", 1, 307, "", "Location", "/repos/acme/shop/issues/7/comments"), nil, posted},

		"moved":       {failing("POST", 1, 301, "", "Location", "/repos/acme/shop/pulls/7"), nil, "may have moved"},
		"lasting":     {failing("POST", 9, 429, ""), []time.Duration{60 * s, 120 * s}, "holds for another 4m0s"},
		"long":        {failing("GET /user", 1, 403, "", "Retry-After", "3600"), nil, "holds for another 1h0m0s"},
		"failed read": {failing("GET", 2, 502, ""), []time.Duration{s, 2 * s}, posted},
		"outage":      {failing("GET", 9, 503, ""), []time.Duration{s, 2 * s, 4 * s, 8 * s, 16 * s}, "got 503"},
		"failed post": {failing("POST", 1, 502, ""), nil, "error: POST /repos/acme/shop/issues/7/comments got 502"},
		"not a list":  {failing("GET /repos/acme/shop/issues", 1, 200, ""), nil, "is not the JSON of this API"},
		"echo":        {failing("POST", 1, 400, "you sent "+fake.WorkflowToken), nil, "(you sent ***)"},
	} {
		t.Run(name, func(t *testing.T) {
			j := start(t, GitHub, c.state)
			j.post(differing("f"), c.want)
			comments := len(j.State().Comments)
			if !slices.Equal(j.pauses, c.pauses) || (comments == 1) != (c.want == posted) {
				t.Errorf("paused for %v, and made %d comments", j.pauses, comments)
			}
		})
	}
}

func TestGitLabHasTheSameGuards(t *testing.T) {
	other := fake.Start(t, fake.State{})
	const notes = "GET /api/v4/projects/acme/shop/merge_requests/7/notes"
	for _, c := range []struct {
		state  fake.State
		pauses int
		want   string
	}{
		{failing("GET", 2, 502, ""), 2, "Posted a comment"},
		{failing("POST", 1, 429, "", "Retry-After", "7"), 1, "Posted a comment"},
		{failing("POST", 1, 502, ""), 0, "error: POST /projects/acme%2Fshop/merge_requests/7/notes got 502"},
		{failing("POST", 1, 403, "not "+fake.UserToken), 0, "(not ***); GITLAB_TOKEN needs the api scope"},
		{failing("POST", 1, 307, "", "Location", other.URL), 0, "points to another host"},
		{failing(notes, 1, 200, "", "Link", "<"+other.URL+`>; rel="next"`), 0, "points to another host"},
		{failing(notes, 1, 200, ""), 0, "is not the JSON of this API"},
	} {
		j := start(t, GitLab, c.state)
		j.post(differing("f"), c.want)
		if len(j.pauses) != c.pauses || len(other.State().Requests) > 0 {
			t.Errorf("%s: paused for %v, and sent %v to another host", c.want, j.pauses, other.State().Requests)
		}
	}
}

func TestAnAPIMayLieUnderAPath(t *testing.T) {
	onEachHost(t, func(t *testing.T, host, _ string) {
		prefix := map[string]string{GitHub: "/api/v3", GitLab: "/gitlab"}[host]
		j := start(t, host, fake.State{Prefix: prefix})
		j.post(differing("f"), "Posted a comment")
		j.post(differing("g"), "Edited the comment")
	})
}

func TestACommentDeletedMeanwhileIsPostedAgain(t *testing.T) {
	j := start(t, GitHub, failing("PATCH", 1, 404, "Not Found"))
	j.post(differing("f"), "Posted a comment")
	j.post(differing("g"), "Posted a comment")
}

func TestTheTokenGoesToNoOtherHost(t *testing.T) {
	other := fake.Start(t, fake.State{})
	link := func(address func(*http.Request) string) fake.State {
		return fake.State{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, "/comments") {
				return false
			}
			w.Header().Set("Link", "<"+address(r)+`>; rel="next"`)
			fmt.Fprint(w, "[]")
			return true
		}}
	}
	for _, state := range []fake.State{
		failing("GET", 1, 302, "", "Location", other.URL+"/?"+fake.WorkflowToken),
		failing("POST", 1, 307, "", "Location", other.URL),
		link(func(*http.Request) string { return other.URL }),
	} {
		said := start(t, GitHub, state).post(differing("f"), "points to another host")
		if got := other.State().Requests; len(got) > 0 || strings.Contains(said, fake.WorkflowToken) {
			t.Errorf("%q, after %v", said, got)
		}
	}
	endless := link(func(r *http.Request) string { return "http://" + r.Host + r.URL.Path + "?page=2" })
	start(t, GitHub, endless).post(differing("f"), "has not ended")
}

func TestOnlyLoopbackMayDoWithoutTLS(t *testing.T) {
	// Making a client sends nothing.
	for api, want := range map[string]string{
		"http://host.invalid": "not https", "https://me:secret@host.invalid": "malformed", "host.invalid": "malformed",
	} {
		_, err := newTransport(Target{Host: GitHub, API: api, Project: fake.Project, Number: 1, token: "t"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", api, err)
		}
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"GITHUB_ACTIONS", "", "neither GitHub Actions nor GitLab CI"},
		{"GITHUB_TOKEN", "", "GITHUB_TOKEN is not set"},
		{"GITHUB_TOKEN", "expired-token", "401 Unauthorized (Bad credentials); GITHUB_TOKEN is wrong"},
		{"GITHUB_TOKEN", "split\ntoken", "invalid header field value"},
		{"GITHUB_TOKEN", fake.ReadToken, "needs `pull-requests: write`"},
		{"GITHUB_API_URL", "", "pass --api"},
		{"GITHUB_REPOSITORY", "acme/..", "pass --project"},
		{"GITHUB_REPOSITORY", "acme/.github", "404 Not Found; check the project"},
		{"GITHUB_EVENT_PATH", written(t, "{}"), "name one with --number"},
		{"GITHUB_EVENT_PATH", written(t, "{"), "cannot read the workflow's event"},
	} {
		j := start(t, GitHub, fake.State{})
		j.env[c[0]] = c[1]
		if said := j.post(differing("f"), c[2]); strings.Contains(said, "-token") || strings.Contains(said, "split") {
			t.Errorf("the token is in %q", said)
		}
	}
}

func TestRead(t *testing.T) {
	const good = `{"schema": 1, "old": {"revision": "main"},` + "\r\n\t" +
		`"results": [{"name": "é", "verdict": "proved", "later": 1}]}`
	utf16 := []byte{0xff, 0xfe}
	for _, r := range good {
		utf16 = append(utf16, byte(r), 0)
	}
	for _, text := range []string{good, "\ufeff" + good, string(utf16)} {
		if report, err := Read(written(t, text)); err != nil || report.Results[0].Name != "é" {
			t.Errorf("%q: got %v, %v", text, report, err)
		}
	}
	for text, want := range map[string]string{
		"":                                 "is not JSON",
		good[:40]:                          "is not JSON: at byte 40",
		good + good:                        "is not JSON",
		"null":                             "is not the report of a comparison",
		`{"schema": 1}`:                    "is not the report of a comparison",
		"[]":                               "wrong kind",
		strings.Replace(good, "1", "2", 1): "has schema 2, not 1",
		strings.Replace(good, "proved", "##[error]", 1):  "result 1 has no known verdict",
		strings.Replace(good, `"é"`, `["##[error]"]`, 1): "wrong kind",
	} {
		if _, err := Read(written(t, text)); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "##[") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	huge := written(t, good)
	if err := os.Truncate(huge, largestFile+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(huge); err == nil || !strings.Contains(err.Error(), "larger than 64 MB") {
		t.Errorf("got %v", err)
	}
}

func TestAnOldReportsConditionGetsItsKind(t *testing.T) {
	for condition, adoptable := range map[string]bool{"n: int": true, "messages do not matter": false} {
		report, err := Read(written(t, `{"schema": 1, "old": {"revision": "main"}, "results": [
			{"name": "f", "verdict": "inconclusive", "code": "conditional", "proved_when": "`+condition+`"}]}`))
		if err != nil {
			t.Fatal(err)
		}
		body := Body(report, Target{})
		if !strings.Contains(body, condition) || strings.Contains(body, "--assume") != adoptable {
			t.Error(body)
		}
	}
}

func TestAReportOfTheFirstReleaseStillOpens(t *testing.T) {
	report, err := Read("testdata/first-release.json")
	if err != nil {
		t.Fatal(err)
	}
	body := Body(report, Target{Host: GitHub})
	for _, want := range []string{
		"Of 5 edits, 2 differ, 2 were only tested and 1 is proved; of 2 unedited callables, " +
			"1 differs and 1 was only tested.",
		"It shows in `price`", "The cause is the edit to `shop.py::RATE`", "asbefore allow shop.py::_half",
		"none reached changed line 26",
	} {
		if strings.Count(body, want) == 0 || strings.Count(body, "price(1)") != 1 {
			t.Fatalf("no %q, or not one witness, in:\n%s", want, body)
		}
	}
}
