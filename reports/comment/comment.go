// Package comment posts a saved report on a GitHub pull request or a GitLab merge request, and keeps that one
// comment current.
//
// The report comes from a job that ran the pull request's code, so it is untrusted. It supplies text, which package
// reports escapes, and nothing else: where to post comes from the caller or from the CI system's own event.
// The token goes only to the origin of the API's address, and appears in no message.
package comment

import (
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
	transport, err := newTransport(target)
	if err != nil {
		return "", err
	}
	forge, err := target.host().connect(transport)
	if err != nil {
		return "", transport.explain(err)
	}
	outcome, err := post(ctx, forge, report, target)
	if err != nil {
		return "", transport.explain(err)
	}
	return target.redact(outcome), nil
}

func post(ctx context.Context, forge forge, report *result.Report, target Target) (string, error) {
	noun := target.host().request
	number, err := requestNumber(ctx, forge, target)
	if err != nil {
		return "", err
	}
	if number == 0 {
		return fmt.Sprintf("Posted nothing: no open %s has %.7s as its latest commit.", noun, target.Commit), nil
	}
	author, err := authorOf(ctx, forge, target)
	if err != nil {
		return "", err
	}
	earlier, err := findOwnComment(ctx, forge, number, author)
	if err != nil {
		return "", err
	}
	where, body := fmt.Sprintf("%s %d", noun, number), Body(report, target)
	switch {
	case earlier != nil && strings.TrimSpace(earlier.body) == strings.TrimSpace(body):
		return "The comment on " + where + " is up to date.", nil
	case earlier != nil:
		err := forge.edit(ctx, number, earlier.id, body)
		justDeleted := hasStatus(err, http.StatusNotFound)
		if !justDeleted {
			return "Edited the comment on " + where + ".", err
		}
	case isEmpty(report):
		return "Posted nothing: no edit can make a difference.", nil
	}
	created, err := forge.create(ctx, number, body)
	if err != nil {
		return "", err
	}
	outcome := "Posted a comment on " + where + "."
	if !strings.EqualFold(created.author, author) {
		outcome += " To edit it on later pushes, pass --author '" + created.author + "'."
	}
	return outcome, nil
}

func isEmpty(report *result.Report) bool {
	return len(report.Results) == 0 && len(report.Settings) == 0 && len(report.Notes) == 0 && report.Release == nil
}

// requestNumber returns the number to post on, or 0 if the report is for a commit that a later push has replaced.
// A slow run must not overwrite the comment of a newer one.
func requestNumber(ctx context.Context, forge forge, target Target) (int, error) {
	if target.Number != 0 && target.Commit == "" {
		return target.Number, nil
	}
	return forge.currentRequest(ctx)
}

func authorOf(ctx context.Context, forge forge, target Target) (string, error) {
	if target.Author != "" {
		return target.Author, nil
	}
	name, err := forge.user(ctx)
	if err == nil && name == "" {
		return "", errors.New("the server did not say whose token this is; name the account with --author")
	}
	return name, err
}

// findOwnComment returns nil if there is none. Anyone can copy the marker, so the author must match too.
func findOwnComment(ctx context.Context, forge forge, number int, author string) (*comment, error) {
	for c, err := range forge.comments(ctx, number) {
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(c.author, author) && strings.HasPrefix(c.body, strings.TrimSpace(marker)) {
			return &c, nil
		}
	}
	return nil, nil
}
