package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"asbefore/reports"
	"asbefore/reports/comment"
)

const commentHelp = `Post a report that "asbefore compare --save" wrote on a GitHub pull request or a
GitLab merge request, or edit the comment that an earlier run posted.

The token is read from GITHUB_TOKEN or GITLAB_TOKEN. In GitHub Actions and GitLab CI
the rest comes from the event. The report never decides where to post.

The exit status is 0 whatever the report says, and 3 if posting failed.`

const commentExamples = `  asbefore comment report.json
  asbefore comment report.json --dry-run
  asbefore comment report.json --to github --api https://api.github.com --project OWNER/NAME --number 12`

func commentCommand() *cobra.Command {
	var target comment.Target
	var dryRun bool
	host := &choice{words: []string{comment.GitHub, comment.GitLab}}
	cmd := &cobra.Command{
		Use:     "comment REPORT",
		Short:   "Post a saved report on a pull request",
		Long:    commentHelp,
		Example: commentExamples,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one saved report"))
			}
			report, err := comment.Read(args[0])
			if err != nil {
				return err
			}
			target.Host = host.value
			if target, err = target.Complete(os.Getenv); err != nil {
				return err
			}
			if dryRun {
				_, err := io.WriteString(cmd.OutOrStdout(), comment.Body(report, target))
				return err
			}
			did, err := comment.Post(cmd.Context(), report, target)
			if err != nil {
				return fmt.Errorf("cannot post: %w. The report is still in %s", err, args[0])
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), reports.Line(did))
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "print the comment, and send nothing")
	flags.Var(host, "to", "the host (default: the one whose CI this is)")
	flags.StringVar(&target.API, "api", "", "the `URL` of its REST API (default: from CI)")
	flags.StringVar(&target.Project, "project", "", "the repository, as `OWNER/NAME` (default: from CI)")
	flags.IntVar(&target.Number, "number", 0, "the number `N` of the pull request (default: from CI)")
	flags.StringVar(&target.Author, "author", "", "the `ACCOUNT` whose comment to edit (default: the token's)")
	flags.DurationVar(&target.Wait, "wait", 5*time.Minute, "how long to wait in all for rate limits")
	return cmd
}
