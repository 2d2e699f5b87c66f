package reports

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"asbefore/internal/result"
)

const (
	openDifferences = 5    // shown before the rest are folded away
	foldedWitnesses = 5    // for one difference, besides its first
	shownNotes      = 3    // for one difference
	namesInALine    = 20   // before the rest are only counted
	longWitness     = 4000 // bytes; a witness that is cut would not run
)

// Markdown writes the whole report as a pull request's comment.
func Markdown(w io.Writer, report *result.Report, _ Style) error {
	_, err := io.WriteString(w, Comment(report, math.MaxInt))
	return err
}

// Comment returns the report as Markdown of at most limit bytes, which must be 10,000 or more.
// It leaves out whole entries, the least important first, and says how many of each kind.
func Comment(report *result.Report, limit int) string {
	o := arrange(report)
	head, foot := "### asbefore: "+headline(report, o), footnote(report)
	parts := commentParts(report, o)
	fit(parts, limit-len(head)-len(foot))
	blocks := []string{head}
	var missing []string
	for _, part := range parts {
		if part.kept > 0 {
			blocks = append(blocks, part.frame(part.entries[:part.kept]))
		}
		if left := len(part.entries) - part.kept; left > 0 {
			missing = append(missing, fmt.Sprintf("%d of %s", left, plural(len(part.entries), part.noun)))
		}
	}
	if missing != nil {
		blocks = append(blocks, "**Left out to fit the size limit:** "+strings.Join(missing, ", ")+". The saved report has them all.")
	}
	return paragraphs(append(blocks, foot)...) + "\n"
}

// commentPart is a list of entries, of which the first few are kept.
type commentPart struct {
	noun    string
	entries []string
	frame   func(entries []string) string
	kept    int
}

// fit gives each part a small share of the room, so that many differences cannot crowd out a changed setting, and the rest in order.
func fit(parts []commentPart, room int) {
	const frameSize = 300 // enough for a part's title, folds and count of what is left out
	room -= frameSize * len(parts)
	for _, share := range []int{room / (4 * len(parts)), room} {
		for i := range parts {
			part, left := &parts[i], share
			for _, entry := range part.entries[part.kept:] {
				size := len(entry) + len("\n\n")
				if size > min(left, room) {
					break
				}
				left, room = left-size, room-size
				part.kept++
			}
		}
	}
}

func commentParts(report *result.Report, o outline) []commentPart {
	list := func(title string, folded bool) func([]string) string {
		return func(entries []string) string {
			if folded {
				return fold(title, strings.Join(entries, "\n"))
			}
			return "#### " + title + "\n\n" + strings.Join(entries, "\n")
		}
	}
	counted := func(count int, title string) func([]string) string {
		return list(fmt.Sprintf("%d %s", count, title), true)
	}
	release := cmp.Or(report.Release, &result.Release{})
	differences := func(d difference) string { return differenceEntry(report, d) }
	undecided := func(r result.Result) string { return undecidedEntry(r, verifies(report)) }
	words := wordsFor(report)
	return []commentPart{
		{noun: "release verdict", entries: releaseEntries(report.Release), frame: func(entries []string) string { return entries[0] }},
		{noun: "changed setting", entries: mapped(report.Settings, settingEntry), frame: list("This change also alters the settings of asbefore", false)},
		{noun: words.refuted, entries: mapped(o.Differences, differences), frame: words.foldDifferences},
		{noun: "breakage", entries: mapped(release.Breakages, breakageEntry), frame: list("Breakages of the public interface", false)},
		{noun: "allowed change", entries: mapped(o.Allowed, allowedEntry), frame: list("Allowed", false)},
		{noun: "note", entries: mapped(report.Notes, func(note string) string { return "- " + prose(note) }), frame: list("Notes", false)},
		{noun: "undecided result", entries: mapped(o.Undecided, undecided), frame: counted(len(o.Undecided), "undecided: no "+words.refuted+" found, and no proof")},
		{noun: "proof", entries: slices.Concat(mapped(o.Proved, proofEntry), mapped(o.Identical, proofEntry)), frame: counted(len(o.Proved)+len(o.Identical), words.proved)},
		{noun: "addition", entries: mapped(release.Additions, func(name string) string { return "- " + codeSpan(name) }), frame: counted(len(release.Additions), "newly public")},
	}
}

func footnote(report *result.Report) string {
	short := func(text string) string { return codeSpan(clip(text, 80)) }
	text := fmt.Sprintf("Compared %s with %s on Python %s.", short(revision(report.Old)), short(revision(report.New)), short(report.Python))
	if verifies(report) {
		text = fmt.Sprintf("Checked the contracts of %s on Python %s.", short(report.New.Revision), short(report.Python))
	}
	if len(report.Added)+len(report.Removed) > 0 {
		text += fmt.Sprintf(" No verdict applies to %d added and %d removed.", len(report.Added), len(report.Removed))
	}
	return "<sub>" + text + "</sub>"
}

func (w wording) foldDifferences(entries []string) string {
	if len(entries) <= openDifferences {
		return paragraphs(entries...)
	}
	rest := entries[openDifferences:]
	return paragraphs(paragraphs(entries[:openDifferences]...), fold(plural(len(rest), "more "+w.refuted), paragraphs(rest...)))
}

func differenceEntry(report *result.Report, d difference) string {
	r := d.Lead
	blocks := []string{"#### " + located(r) + ": " + prose(r.Reason)}
	if r.Cause != "" {
		blocks = append(blocks, "The cause is the change to "+codeSpan(r.Cause)+".")
	}
	if r.Contract != nil {
		blocks = append(blocks, bullet("For all "+cmp.Or(codeSpan(r.Domain), "calls"), contractFacts(r)...))
	}
	for _, note := range r.Notes[:min(len(r.Notes), shownNotes)] {
		blocks = append(blocks, "Note: "+prose(note))
	}
	witnesses := witnessesOf(r)
	if len(witnesses) > 0 {
		blocks = append(blocks, witnessBlock(witnesses[0]))
	}
	var names []string
	var others []result.Witness
	for _, caller := range d.Callers {
		if caller.Path == r.Path {
			names = append(names, caller.Name)
		} else {
			names = append(names, caller.ID())
		}
		if caller.Witness != nil {
			others = append(others, *caller.Witness)
		}
	}
	if names != nil {
		blocks = append(blocks, "The same change shows in "+codeList(names)+".")
	}
	others = append(others, witnesses[min(len(witnesses), 1):]...)
	if shown := others[:min(len(others), foldedWitnesses)]; len(shown) > 0 {
		title := plural(len(others), "more example")
		if len(shown) < len(others) {
			title = fmt.Sprintf("%d of %s", len(shown), title)
		}
		blocks = append(blocks, fold(title, paragraphs(mapped(shown, witnessBlock)...)))
	}
	if command := allowCommand(report, r); command != "" {
		blocks = append(blocks, "If this is intended, run this and commit `pyproject.toml`:", codeBlock("sh", command))
	}
	return paragraphs(blocks...)
}

// witnessText is a witness to paste, with what each version showed in comments.
func witnessText(w result.Witness) string {
	p := newPage(Style{})
	p.witness(w, "")
	if p.Len() > longWitness {
		return "# This example is too long to show. It is in the JSON report."
	}
	return strings.TrimSpace(p.String())
}

func witnessBlock(w result.Witness) string { return codeBlock("python", witnessText(w)) }

// allowCommand is the command that accepts a result and all others with its cause, or "" if none can be pasted safely.
func allowCommand(report *result.Report, r result.Result) string {
	id := causeOf(r)
	if r.Fingerprints == (result.Fingerprints{}) || report.Old.Commit == "" || len(id) > longText || Line(id) != id || strings.HasPrefix(id, "-") {
		return ""
	}
	return fmt.Sprintf("asbefore allow %s --base %s --reason 'WHY'", shellQuote(id), shellQuote(Line(fmt.Sprintf("%.12s", report.Old.Commit))))
}

func located(r result.Result) string {
	return fmt.Sprintf("%s in %s", codeSpan(r.Name), codeSpan(fmt.Sprintf("%s:%d", r.Path, r.Line)))
}

func codeList(names []string) string { return shortList(names, codeSpan) }

func shortList(names []string, show func(string) string) string {
	text := strings.Join(mapped(names[:min(len(names), namesInALine)], show), ", ")
	if len(names) > namesInALine {
		text += fmt.Sprintf(" and %d more", len(names)-namesInALine)
	}
	return text
}

// bullet is an entry of a list, with a nested entry for each fact. Each fact is a label and its Markdown, which may be empty.
func bullet(title string, facts ...[2]string) string {
	text := "- " + title
	for _, fact := range facts {
		if fact[1] != "" {
			text += "\n  - " + fact[0] + " " + fact[1]
		}
	}
	return text
}

func allowedEntry(r result.Result) string {
	return bullet(located(r)+": "+prose(r.Reason), [2]string{"Allowed because:", prose(r.Allowed)})
}

func undecidedEntry(r result.Result, verifies bool) string {
	facts := contractFacts(r)
	if verifies {
		facts = slices.Insert(facts, 0, [2]string{"Domain:", codeSpan(r.Domain)})
	}
	return bullet(located(r)+": "+prose(r.Reason), append(facts,
		[2]string{"Proved if", codeSpan(r.ProvedWhen)},
		[2]string{"Depends on", codeList(r.DependsOn)},
		[2]string{"Search:", clip(searched(r, verifies), longText)},
		caveatFact(r))...)
}

func proofEntry(r result.Result) string {
	proof := cmp.Or(r.Proof, &result.Proof{})
	if proof.By == result.Identical {
		return bullet(located(r) + ": identical")
	}
	return bullet(located(r)+": by "+prose(proof.Brief()), append(contractFacts(r),
		[2]string{"For all", codeSpan(r.Domain)},
		[2]string{"Assuming:", strings.Join(mapped(proof.Assumptions, prose), "; ")},
		caveatFact(r))...)
}

func caveatFact(r result.Result) [2]string {
	code := func(w result.Witness) string { return strings.ReplaceAll(strings.TrimSpace(w.Code), "\n", "; ") }
	return [2]string{"Differs outside that domain, on", codeList(mapped(r.Caveats, code))}
}

func settingEntry(s result.Setting) string {
	return fmt.Sprintf("- %s was %s, and is now %s", codeSpan(s.Key), orUnset(codeSpan(s.Old)), orUnset(codeSpan(s.New)))
}

func releaseEntries(release *result.Release) []string {
	if release == nil {
		return nil
	}
	text := "**Smallest version bump:** " + prose(release.Bump+": "+release.Why)
	if len(release.Undecided) > 0 {
		text += "\n\nUndecided, and so able to raise it: " + codeList(release.Undecided) + "."
	}
	return []string{text}
}

func breakageEntry(b result.Breakage) string {
	entry := fmt.Sprintf("- %s in %s: %s", codeSpan(b.Object), codeSpan(fmt.Sprintf("%s:%d", b.Path, b.Line)), prose(b.Detail))
	if b.Allowed != "" {
		entry += "; allowed: " + prose(b.Allowed)
	}
	return entry
}

func paragraphs(blocks ...string) string { return strings.Join(blocks, "\n\n") }

func mapped[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}
