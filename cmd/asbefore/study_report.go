package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"asbefore/casestudies"
	"asbefore/internal/result"
	"asbefore/reports"
)

const studyReportExamples = `  asbefore study report --db study.db
  asbefore study report --db study.db --format html > study.html
  asbefore study report --db new.db --against old.db`

func studyReportCommand() *cobra.Command {
	var database, against string
	format := newChoice(reports.StudyFormats...)
	cmd := &cobra.Command{
		Use:     "report --db FILE",
		Short:   "Sum up a study, or compare two",
		Example: studyReportExamples,
		Args:    studyArgs(0, "name the study with --db, and an earlier one with --against"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if database == "" {
				return usageError(cmd, errors.New("name the study's database with --db"))
			}
			study, err := readStudy(cmd, database)
			if err != nil {
				return err
			}
			if against == "" {
				return reports.Study(cmd.OutOrStdout(), study, format.value, outputStyle())
			}
			earlier, err := readStudy(cmd, against)
			if err != nil {
				return err
			}
			return reports.StudyChange(cmd.OutOrStdout(), casestudies.Change(earlier, study), format.value,
				outputStyle())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&database, "db", "", "the study's SQLite `FILE`")
	flags.StringVar(&against, "against", "", "report what was gained and lost since the study in `FILE`")
	flags.Var(format, "format", "the form of the report")
	return cmd
}

// readStudy warns of an unfinished study, which a table on its own would hide.
func readStudy(cmd *cobra.Command, database string) (*result.Study, error) {
	study, err := casestudies.Read(cmd.Context(), database)
	if err == nil && study.Total.Pending > 0 {
		sayAboveProgress(fmt.Sprintf("%s is not complete: it lacks %d of %d pairs", database, study.Total.Pending,
			len(study.Comparisons)))
	}
	return study, err
}
