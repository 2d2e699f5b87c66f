package reports

import (
	"fmt"
	"io"
	"strings"

	"asbefore/internal/result"
)

// Recheck writes what came of each bundle, and then the totals.
func Recheck(w io.Writer, report *result.Recheck, style Style) error {
	p := newPage(style)
	confirmed := true
	for _, one := range report.Bundles {
		p.rechecked(one)
		confirmed = confirmed && (one.Confirmed || one.State != result.Holds)
	}
	for _, note := range report.Notes {
		p.prose(plain, "note: ", note)
	}
	p.prose(plain, "", fmt.Sprintf("Bundles that hold: %d of %d.", report.Count(result.Holds), len(report.Bundles)))
	if !confirmed {
		p.prose(plain, "", "That the products stand for this code is the bundles' own word; --repo confirms it.")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) rechecked(one result.Rechecked) {
	defer p.gap()
	subject := one.Folder
	if one.Name != "" {
		subject = one.Path + "::" + one.Name
	}
	if one.State != result.Holds {
		p.line(red, fmt.Sprintf("%s: %s", one.State, subject))
		p.line(plain, "  "+one.File)
		p.prose(plain, "  ", one.Reason)
		return
	}
	p.line(green, fmt.Sprintf("%s: %s", one.State, subject))
	p.fact("verified by: ", one.Proof.Checkers())
	if one.Old.Revision != "" {
		name := func(r result.Revision) string {
			return strings.TrimSuffix(fmt.Sprintf("%s (%.12s)", r.Revision, r.Commit), " ()")
		}
		p.fact("compares: ", name(one.Old)+" with "+name(one.New))
	}
	for _, c := range clauses(result.Result{Contract: one.Contract}) {
		p.fact(c.Kind+": ", c.Text)
	}
	p.fact("domain: ", one.Domain)
	for _, assumption := range one.Proof.Assumptions {
		p.fact("assumes: ", assumption)
	}
	if one.Confirmed {
		p.fact("repository: ", "its code gives the same products")
	}
	for _, note := range one.Notes {
		p.fact("note: ", note)
	}
}
