package comment

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The hosts.
const (
	GitHub = "github"
	GitLab = "gitlab"
)

// host is what differs between GitHub and GitLab.
type host struct {
	request    string // its word for a pull request
	limit      int    // of a comment, in characters, which are never more than its bytes
	token      string // the environment variable
	permission string // what the token needs
	connect    func(*transport) (forge, error)
}

var hosts = map[string]host{
	GitHub: {
		request: "pull request", limit: 65536, connect: newGitHub,
		token: "GITHUB_TOKEN", permission: "`pull-requests: write`, which a fork's pull_request run never has",
	},
	GitLab: {
		request: "merge request", limit: 1000000, connect: newGitLab,
		token: "GITLAB_TOKEN", permission: "the api scope, which CI_JOB_TOKEN lacks",
	},
}

// remedy says what to do about a request that was refused with a status.
func (h host) remedy(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return h.token + " is wrong or has expired"
	case status == http.StatusForbidden:
		return h.token + " needs " + h.permission
	case status == http.StatusNotFound:
		return "check the project and the number, and that the token can see them"
	case status/100 == 3:
		return "the project may have moved, so check its name"
	}
	return "run this again later"
}

// Target says where to post, and as whom.
type Target struct {
	Host    string // GitHub or GitLab
	API     string // the address of its REST API
	Project string // OWNER/NAME, or on GitLab also a longer path or an id
	Number  int
	// Commit is the head for which the report was made. If it is set, nothing is posted once the head has moved.
	Commit string
	// Author is the account whose comment is edited. By default it is the token's.
	Author string
	// Wait is how long to wait in all for rate limits to pass.
	Wait time.Duration

	token string
	// branch stands for Number under workflow_run, whose event names no pull request of a fork.
	branch branch
}

type branch struct {
	repository  int64
	owner, name string
}

func (t Target) host() host { return hosts[cmp.Or(t.Host, GitHub)] }

func (t Target) redact(text string) string { return strings.ReplaceAll(text, t.token, "***") }

var (
	commitHash  = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
	projectName = regexp.MustCompile(`^\w[\w.-]*(/\.?[\w-][\w.-]*)*$`)
)

// Complete fills in the token, and whatever else is not set, from the variables of GitHub Actions or GitLab CI.
func (t Target) Complete(getenv func(string) string) (Target, error) {
	switch {
	case t.Host != "":
	case getenv("GITHUB_ACTIONS") != "":
		t.Host = GitHub
	case getenv("GITLAB_CI") != "":
		t.Host = GitLab
	}
	t.token = strings.TrimSpace(getenv(t.host().token))
	switch t.Host {
	case GitHub:
		t.API = cmp.Or(t.API, getenv("GITHUB_API_URL"))
		t.Project = cmp.Or(t.Project, getenv("GITHUB_REPOSITORY"))
		if file := getenv("GITHUB_EVENT_PATH"); file != "" && t.Number == 0 {
			err := t.readEvent(file)
			return t, err
		}
	case GitLab:
		t.API = cmp.Or(t.API, getenv("CI_API_V4_URL"))
		t.Project = cmp.Or(t.Project, getenv("CI_MERGE_REQUEST_PROJECT_ID"))
		if t.Number == 0 {
			t.Number, _ = strconv.Atoi(getenv("CI_MERGE_REQUEST_IID")) // unset in other pipelines
			t.Commit = cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), getenv("CI_COMMIT_SHA"))
		}
	}
	return t, nil
}

// readEvent reads the event that started the workflow. GitHub writes it, so no pull request can forge it.
func (t *Target) readEvent(file string) error {
	var event struct {
		PullRequest struct {
			Number int `json:"number"`
			Head   struct {
				SHA string `json:"sha"`
			} `json:"head"`
		} `json:"pull_request"`
		Run struct {
			Event      string `json:"event"`
			SHA        string `json:"head_sha"`
			Branch     string `json:"head_branch"`
			Repository struct {
				ID    int64 `json:"id"`
				Owner struct {
					Login string `json:"login"`
				} `json:"owner"`
			} `json:"head_repository"`
		} `json:"workflow_run"`
	}
	if err := readJSON(file, &event); err != nil {
		return fmt.Errorf("cannot read the workflow's event: %w; pass --number to do without it", err)
	}
	if run := event.Run; run.Event == "pull_request" {
		t.Commit, t.branch = run.SHA, branch{run.Repository.ID, run.Repository.Owner.Login, run.Branch}
	} else {
		t.Commit, t.Number = event.PullRequest.Head.SHA, event.PullRequest.Number
	}
	return nil
}

// check says what a post still lacks.
func (t Target) check() error {
	host := t.host()
	switch {
	case t.Host == "":
		return errors.New("this is neither GitHub Actions nor GitLab CI; " +
			"say where to post with --to, --api, --project and --number")
	case t.Number < 0 || t.Number == 0 && t.branch == branch{}:
		return fmt.Errorf("no %s started this run; name one with --number", host.request)
	case t.API == "":
		return errors.New("the API's address is not known; " +
			"pass --api, as in https://api.github.com or https://gitlab.com/api/v4")
	case !projectName.MatchString(t.Project) || t.Host == GitHub && strings.Count(t.Project, "/") != 1:
		return errors.New("the project's name is missing or malformed; pass --project OWNER/NAME")
	case t.token == "":
		return fmt.Errorf("%s is not set; set it to a token with %s", host.token, host.permission)
	}
	return nil
}
