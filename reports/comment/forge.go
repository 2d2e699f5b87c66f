package comment

import (
	"context"
	"fmt"
	"iter"
)

// forge is what Post needs of one project on GitHub or GitLab. A number is that of a pull request.
type forge interface {
	// user names the token's account.
	user(ctx context.Context) (string, error)
	// currentRequest returns the number to post on, or 0 if a later push has replaced the target's commit.
	currentRequest(ctx context.Context) (int, error)
	comments(ctx context.Context, number int) iter.Seq2[comment, error]
	create(ctx context.Context, number int, body string) (comment, error)
	edit(ctx context.Context, number int, id int64, body string) error
}

// comment is one on a pull request.
type comment struct {
	id           int64
	author, body string
}

const (
	pageSize = 100
	maxPages = 200
)

// paginate yields each item of a list, and ends with the error if there is one.
// fetch returns a page and the number of the next, which is 0 after the last.
func paginate[Item any](fetch func(page int) ([]Item, int, error)) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		var none Item
		page := 0 // asks for the first
		for range maxPages {
			items, next, err := fetch(page)
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if next == 0 {
				return
			}
			page = next
		}
		yield(none, fmt.Errorf("the server's list has not ended after %d pages; check the API's address", maxPages))
	}
}
