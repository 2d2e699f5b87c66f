// Package comment posts a saved report on a GitHub pull request or a GitLab merge request, and keeps that one comment current.
//
// The report comes from a job that ran the pull request's code, so it is untrusted. It supplies text, which package
// reports keeps inert, and nothing else: where to post comes from the caller or from the CI system's own event.
// The token goes only to the origin of the API's address, and appears in no message.
package comment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"asbefore/internal/result"
	"asbefore/reports"
)

// marker starts each of our comments, and is not rendered.
const marker = "<!-- asbefore -->\n"

// actionsBot is the author of what a workflow's GITHUB_TOKEN posts. Such a token may not ask who it is.
const actionsBot = "github-actions[bot]"

// note is a comment, as either host describes it.
type note struct {
	ID     int64   `json:"id"`
	Body   string  `json:"body"`
	User   account `json:"user"`
	Author account `json:"author"`
}

type account struct {
	Login    string `json:"login"`
	Username string `json:"username"`
}

func (a account) name() string { return cmp.Or(a.Login, a.Username) }
func (n note) author() string  { return cmp.Or(n.User.name(), n.Author.name()) }

// Body returns the comment for a report, cut to the host's limit.
func Body(report *result.Report, target Target) string {
	var foot string
	if commitHash.MatchString(target.Commit) {
		foot = "\n<sub>For commit " + target.Commit + ". Later pushes edit this comment.</sub>\n"
	}
	return marker + reports.Comment(report, target.host().limit-len(marker)-len(foot)) + foot
}

// Post creates or edits the comment, and returns a sentence that says what it did.
func Post(ctx context.Context, report *result.Report, target Target) (string, error) {
	c, err := newClient(target)
	if err != nil {
		return "", err
	}
	did, err := c.post(ctx, report)
	if err != nil {
		return "", errors.New(c.redact(err.Error()))
	}
	return c.redact(did), nil
}

func (c *client) post(ctx context.Context, report *result.Report) (string, error) {
	host := c.host()
	number, err := c.currentRequest(ctx)
	if err != nil || number == 0 {
		return fmt.Sprintf("Posted nothing: no open %s has %.7s as its latest commit.", host.request, c.Commit), err
	}
	where := fmt.Sprintf("%s %d", host.request, number)
	author, err := c.whoAmI(ctx)
	if err != nil {
		return "", err
	}
	var earlier *note
	for n, err := range pages[note](ctx, c, c.path(host.comments, number)+"?per_page=100") {
		if err != nil {
			return "", err
		}
		if strings.EqualFold(n.author(), author) && strings.HasPrefix(n.Body, strings.TrimSpace(marker)) {
			earlier = &n
			break
		}
	}
	body := Body(report, c.Target)
	content := map[string]string{"body": body}
	switch {
	case earlier != nil && strings.TrimSpace(earlier.Body) == strings.TrimSpace(body):
		return "The comment on " + where + " is up to date.", nil
	case earlier != nil:
		_, err := c.call(ctx, host.edit, c.path(host.comment, number, earlier.ID), content, &note{})
		if !hasStatus(err, http.StatusNotFound) { // which means that someone has just deleted it
			return "Edited the comment on " + where + ".", err
		}
	case len(report.Results) == 0 && len(report.Settings) == 0 && len(report.Notes) == 0 && report.Release == nil:
		return "Posted nothing: no edit can make a difference.", nil
	}
	var created note
	if _, err := c.call(ctx, http.MethodPost, c.path(host.comments, number), content, &created); err != nil {
		return "", err
	}
	if !strings.EqualFold(created.author(), author) {
		return fmt.Sprintf("Posted a comment on %s. To edit it on later pushes, pass --author '%s'.", where, created.author()), nil
	}
	return "Posted a comment on " + where + ".", nil
}

func (c *client) whoAmI(ctx context.Context) (string, error) {
	if c.Author != "" {
		return c.Author, nil
	}
	var me account
	_, err := c.call(ctx, http.MethodGet, c.API+"/user", nil, &me)
	if c.Host == GitHub && hasStatus(err, http.StatusForbidden) {
		return actionsBot, nil
	}
	if err == nil && me.name() == "" {
		err = errors.New("the server did not say whose token this is; name the account with --author")
	}
	return me.name(), err
}

// request is a pull request, or a merge request, which has only a SHA.
type request struct {
	Number int    `json:"number"`
	SHA    string `json:"sha"`
	Head   struct {
		SHA  string `json:"sha"`
		Repo struct {
			ID int64 `json:"id"`
		} `json:"repo"`
	} `json:"head"`
}

// currentRequest returns the number to post on, or 0 if the report is for a commit that a later push has replaced.
// A slow run must not overwrite the comment of a newer one.
func (c *client) currentRequest(ctx context.Context) (int, error) {
	if c.Number != 0 {
		if c.Commit == "" {
			return c.Number, nil
		}
		var r request
		if _, err := c.call(ctx, http.MethodGet, c.path(c.host().one, c.Number), nil, &r); err != nil || cmp.Or(r.Head.SHA, r.SHA) != c.Commit {
			return 0, err
		}
		return c.Number, nil
	}
	number := 0
	for r, err := range pages[request](ctx, c, c.path("/pulls")+"?"+c.branch.query()) {
		if err != nil {
			return 0, err
		}
		if r.Head.SHA != c.Commit || r.Head.Repo.ID != c.branch.repository {
			continue
		}
		if number != 0 {
			return 0, fmt.Errorf("pull requests %d and %d come from the same branch, and the event does not say which was compared; close one, or pass --number", number, r.Number)
		}
		number = r.Number
	}
	return number, nil
}
