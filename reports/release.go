package reports

import (
	"cmp"
	"fmt"
	"strings"

	"asbefore/internal/result"
)

// manyNames is how many names of one list in a release are shown, before the rest are only counted.
const manyNames = 20

// release writes the breakages, what else bears on the version number, and last the bump.
func (p *page) release(r *result.Release) {
	if r == nil {
		return
	}
	tone := green
	if r.Bump == "major" {
		tone = red
	} else if len(r.Undecided) > 0 {
		tone = yellow
	}
	p.heading(tone, "release")
	for _, group := range groupBy(r.Breakages, func(b result.Breakage) string { return b.Object }) {
		p.line(bold, fmt.Sprintf("%s (%s:%d)", group[0].Object, group[0].Path, group[0].Line))
		for _, b := range group {
			p.breakage(b)
		}
	}
	p.releaseNames(red, "behave differently", r.Differences)
	p.intended(r.Intended)
	p.releaseNames(plain, "added", r.Additions)
	p.releaseNames(yellow, "undecided", r.Undecided)
	if len(r.Breakages)+len(r.Differences)+len(r.Intended)+len(r.Additions)+len(r.Undecided) > 0 {
		p.gap()
	}
	p.prose(tone, "", fmt.Sprintf("The smallest version bump is %s: %s.", r.Bump, r.Why))
}

func (p *page) breakage(b result.Breakage) {
	text, tone := b.Detail, red
	if len(b.Also) > 0 {
		text += "; also as " + p.some(b.Also, 3)
	}
	if b.Allowed != "" {
		text, tone = text+"; allowed: "+b.Allowed, plain
	}
	p.prose(tone, "  ", text)
}

func (p *page) intended(all []result.Intended) {
	if len(all) == 0 {
		return
	}
	p.gap()
	p.line(yellow, fmt.Sprintf("look meant, and are for review (%d):", len(all)))
	shown := all
	if !p.Verbose {
		shown = firstN(all, manyNames)
	}
	for _, d := range shown {
		p.hanging("  ", d.Result+"  ", whyIntended(d, asItIs))
	}
	p.more("  ", len(all)-len(shown))
}

// whyIntended says why a difference does not make a release major. Quote marks up the names of tests.
func whyIntended(d result.Intended, quote func(string) string) string {
	var reasons []string
	if d.Intent == result.IntentWidened {
		reasons = append(reasons, "adds behaviour")
	}
	if len(d.StatedBy) > 0 {
		reasons = append(reasons, "expected by "+shortList(d.StatedBy, quote, 2))
	}
	return cmp.Or(strings.Join(reasons, "; "), "expected by a test")
}

func (p *page) releaseNames(c color, title string, names []string) {
	if len(names) > 0 {
		p.gap()
		p.line(c, fmt.Sprintf("%s (%d):", title, len(names)))
		p.prose(plain, "  ", p.some(names, manyNames))
	}
}

func (p *page) some(names []string, most int) string {
	if p.Verbose || len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more, which --verbose names", strings.Join(names[:most], ", "), len(names)-most)
}
