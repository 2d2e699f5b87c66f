package comment

import (
	"context"
	"iter"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

type gitLab struct {
	client *gitlab.Client
	target Target
}

func newGitLab(t *transport) (forge, error) {
	// The transport adds the token, and retries.
	client, err := gitlab.NewAuthSourceClient(gitlab.Unauthenticated{},
		gitlab.WithBaseURL(t.origin.String()),
		gitlab.WithHTTPClient(&http.Client{Transport: t}),
		gitlab.WithoutRetries())
	return gitLab{client, t.target}, err
}

func (g gitLab) user(ctx context.Context) (string, error) {
	me, _, err := g.client.Users.CurrentUser(gitlab.WithContext(ctx))
	if err != nil || me == nil {
		return "", err
	}
	return me.Username, nil
}

func (g gitLab) currentRequest(ctx context.Context) (int, error) {
	project, number := g.target.Project, g.target.Number
	request, _, err := g.client.MergeRequests.GetMergeRequest(project, int64(number), nil, gitlab.WithContext(ctx))
	if err != nil || request == nil || request.SHA != g.target.Commit {
		return 0, err
	}
	return number, nil
}

func (g gitLab) comments(ctx context.Context, number int) iter.Seq2[comment, error] {
	return paginate(func(page int) (all []comment, next int, err error) {
		options := &gitlab.ListMergeRequestNotesOptions{
			ListOptions: gitlab.ListOptions{Page: int64(page), PerPage: pageSize},
		}
		notes, response, err := g.client.Notes.ListMergeRequestNotes(
			g.target.Project, int64(number), options, gitlab.WithContext(ctx))
		if err != nil {
			return nil, 0, err
		}
		for _, note := range notes {
			all = append(all, fromGitLab(note))
		}
		return all, int(response.NextPage), nil
	})
}

func (g gitLab) create(ctx context.Context, number int, body string) (comment, error) {
	created, _, err := g.client.Notes.CreateMergeRequestNote(
		g.target.Project, int64(number), &gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return fromGitLab(created), err
}

func (g gitLab) edit(ctx context.Context, number int, id int64, body string) error {
	content := &gitlab.UpdateMergeRequestNoteOptions{Body: &body}
	_, _, err := g.client.Notes.UpdateMergeRequestNote(
		g.target.Project, int64(number), id, content, gitlab.WithContext(ctx))
	return err
}

func fromGitLab(note *gitlab.Note) comment {
	if note == nil {
		return comment{}
	}
	return comment{note.ID, note.Author.Username, note.Body}
}
