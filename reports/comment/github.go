package comment

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"
)

// actionsBot is the author of what a workflow's GITHUB_TOKEN posts. Such a token may not ask who it is.
const actionsBot = "github-actions[bot]"

type gitHub struct {
	client      *github.Client
	target      Target
	owner, repo string
}

func newGitHub(t *transport) (forge, error) {
	api := t.origin.String() + "/"
	// The transport waits out rate limits, so the client must not refuse to send.
	client, err := github.NewClient(
		github.WithURLs(&api, &api), github.WithTransport(t), github.WithDisableRateLimitCheck())
	owner, repo, _ := strings.Cut(t.target.Project, "/")
	return gitHub{client, t.target, owner, repo}, err
}

func (g gitHub) user(ctx context.Context) (string, error) {
	me, _, err := g.client.Users.Get(ctx, "")
	if hasStatus(err, http.StatusForbidden) {
		return actionsBot, nil
	}
	return me.GetLogin(), err
}

func (g gitHub) currentRequest(ctx context.Context) (int, error) {
	if g.target.Number == 0 {
		return g.requestOfBranch(ctx)
	}
	pull, _, err := g.client.PullRequests.Get(ctx, g.owner, g.repo, g.target.Number)
	if err != nil || pull.GetHead().GetSHA() != g.target.Commit {
		return 0, err
	}
	return g.target.Number, nil
}

// requestOfBranch finds the pull request of a workflow_run event.
func (g gitHub) requestOfBranch(ctx context.Context) (int, error) {
	branch := g.target.branch
	pulls := paginate(func(page int) ([]*github.PullRequest, int, error) {
		pulls, response, err := g.client.PullRequests.List(ctx, g.owner, g.repo, &github.PullRequestListOptions{
			State:       "open",
			Head:        branch.owner + ":" + branch.name,
			ListOptions: github.ListOptions{Page: page, PerPage: pageSize},
		})
		if err != nil {
			return nil, 0, err
		}
		return pulls, response.NextPage, nil
	})
	number := 0
	for pull, err := range pulls {
		if err != nil {
			return 0, err
		}
		head := pull.GetHead()
		if head.GetSHA() != g.target.Commit || head.GetRepo().GetID() != branch.repository {
			continue
		}
		if number != 0 {
			return 0, fmt.Errorf("pull requests %d and %d come from the same branch, "+
				"and the event does not say which was compared; close one, or pass --number", number, pull.GetNumber())
		}
		number = pull.GetNumber()
	}
	return number, nil
}

func (g gitHub) comments(ctx context.Context, number int) iter.Seq2[comment, error] {
	return paginate(func(page int) (all []comment, next int, err error) {
		options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: page, PerPage: pageSize}}
		listed, response, err := g.client.Issues.ListComments(ctx, g.owner, g.repo, number, options)
		if err != nil {
			return nil, 0, err
		}
		for _, c := range listed {
			all = append(all, fromGitHub(c))
		}
		return all, response.NextPage, nil
	})
}

func (g gitHub) create(ctx context.Context, number int, body string) (comment, error) {
	content := github.IssueCommentRequest{Body: body}
	created, _, err := g.client.Issues.CreateComment(ctx, g.owner, g.repo, number, content)
	return fromGitHub(created), err
}

func (g gitHub) edit(ctx context.Context, _ int, id int64, body string) error {
	_, _, err := g.client.Issues.UpdateComment(ctx, g.owner, g.repo, id, github.IssueCommentRequest{Body: body})
	return err
}

func fromGitHub(c *github.IssueComment) comment {
	return comment{c.GetID(), c.GetUser().GetLogin(), c.GetBody()}
}
