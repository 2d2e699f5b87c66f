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
	openDifferences = 3    // shown before the rest are folded away
	foldedWitnesses = 7    // for one difference, besides its first
	shownNotes      = 3    // for one result
	shownReasons    = 3    // under one piece of advice
	namesInAnEntry  = 8    // of the open part, before the rest are only counted
	namesInALine    = 20   // elsewhere
	longWitness     = 4000 // bytes; a witness that is cut would not run
)

// Markdown writes the whole report as a pull request's comment.
func Markdown(w io.Writer, report *result.Report, _ Style) error {
	_, err := io.WriteString(w, Comment(report, math.MaxInt))
	return err
}

// Comment returns the report as Markdown of at most limit bytes, which must be 10,000 or more.
// It leaves out the whole files of tests first, and then whole entries, the least important first.
// It says how many of each kind.
func Comment(report *result.Report, limit int) string {
	o := arrange(report)
	head, foot := "### asbefore: "+headline(report, o), footnote(report)
	partsOf := comparisonParts
	if verifies(report) {
		partsOf = verificationParts
	}
	layOut := func(files *testFolds) (parts []commentPart, spare int) {
		parts = only(partsOf(report, o, files), func(part commentPart) bool { return len(part.entries) > 0 })
		return parts, fit(parts, limit-len(head)-len(foot))
	}
	files := &testFolds{}
	parts, spare := layOut(files)
	isCut := func(part commentPart) bool { return part.kept < len(part.entries) }
	if files.wanted > 0 && !slices.ContainsFunc(parts, isCut) {
		files = &testFolds{room: spare}
		parts, _ = layOut(files)
	}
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
	if left := files.wanted - files.kept; left > 0 {
		missing = append(missing, fmt.Sprintf("%d of %s", left, plural(files.wanted, "whole test")))
	}
	if missing != nil {
		list := strings.Join(missing, ", ")
		blocks = append(blocks, "**Left out to fit the size limit:** "+list+". The saved report has them all.")
	}
	return paragraphs(append(blocks, foot)...) + "\n"
}

// commentPart is a list of entries, of which the first few are kept.
type commentPart struct {
	noun    string
	entries []string
	frame   frame
	kept    int
}

// fit decides how many entries of each part are kept. A first pass divides half the room equally, so that many
// differences cannot crowd out a changed setting. A second gives out the rest in order. It returns the room to spare.
func fit(parts []commentPart, room int) int {
	const frameSize = 200 // enough for a part's folds, and its count of what is left out
	room -= frameSize * (len(parts) + 1)
	for _, quota := range []int{room / (2 * max(len(parts), 1)), room} {
		for i := range parts {
			part, left := &parts[i], quota
			for _, entry := range part.entries[part.kept:] {
				size := len(entry) + len("\n\n")
				if part.kept == 0 { // a frame may hold text of its own, such as the proofs' assumptions
					size = len(part.frame(part.entries[:1]))
				}
				if size > min(left, room) {
					break
				}
				left, room = left-size, room-size
				part.kept++
			}
		}
	}
	return room
}

// frame lays out a part's entries: under a heading, or folded away.
type frame func(entries []string) string

func allOpen(title string) frame {
	return func(entries []string) string { return "#### " + title + "\n\n" + strings.Join(entries, "\n") }
}

// titled is a list whose first few entries are open.
func titled(title string) frame {
	return func(entries []string) string {
		if len(entries) <= few {
			return allOpen(title)(entries)
		}
		rest := folded(fmt.Sprintf("%d more", len(entries)-few), "")
		return paragraphs(allOpen(title)(entries[:few]), rest(entries[few:]))
	}
}

// folded is a list behind a title, and then any closing paragraph.
func folded(title, closing string) frame {
	return func(entries []string) string {
		return fold(title, strings.TrimSpace(paragraphs(strings.Join(entries, "\n"), closing)))
	}
}

// firstOpen is for entries of several paragraphs.
func firstOpen(most int, noun string) frame {
	return func(entries []string) string {
		if len(entries) <= most {
			return paragraphs(entries...)
		}
		return paragraphs(paragraphs(entries[:most]...),
			fold(plural(len(entries)-most, "more "+noun), paragraphs(entries[most:]...)))
	}
}

// footnote ends a comment, however much is left out.
func footnote(report *result.Report) string {
	short := func(text string) string { return codeSpan(clip(text, 80)) }
	text := fmt.Sprintf("Compared %s with %s on Python %s.",
		short(revision(report.Old)), short(revision(report.New)), pythons(report, short))
	if verifies(report) {
		text = fmt.Sprintf("Checked the contracts of %s on Python %s.",
			short(report.New.Revision), short(report.Python))
	}
	text = "<sub>" + strings.TrimSpace(text+" "+testsRun(report.Tests, prose)) + "</sub>"
	if problem := report.TestsProblem(); problem != "" {
		return paragraphs("**Tests:** "+prose(problem), text)
	}
	return text
}

func differenceEntries(all []difference, files *testFolds) []string {
	return mapped(all, func(d difference) string { return differenceEntry(d, files) })
}

func differenceEntry(d difference, files *testFolds) string {
	r := d.Lead
	blocks := []string{capital(located(r)) + ": " + prose(r.Reason)}
	if !r.LooksMeant() {
		blocks[0] = "#### " + blocks[0]
	}
	if r.Cause != "" {
		blocks = append(blocks, "The cause is the edit to "+codeSpan(r.Cause)+".")
	}
	if r.Contract != nil {
		blocks = append(blocks, bullet("For all "+cmp.Or(codeSpan(r.Domain), "calls"), contractFacts(r)...))
	}
	for _, note := range firstN(r.Notes, shownNotes) {
		blocks = append(blocks, "Note: "+prose(note))
	}
	example := func(w result.Witness) string {
		file := files.of(w)
		if r.Intent == result.IntentWidened && w.Intent == r.Intent {
			w.Intent = "" // the title of the fold says it
		}
		return codeBlock("python", witnessText(w)) + file
	}
	witnesses := witnessesOf(r)
	if len(witnesses) > 0 {
		blocks = append(blocks, example(witnesses[0]))
	}
	if len(d.Callers) > 0 {
		blocks = append(blocks, "It shows in "+namesByFile(d.Callers, namesInAnEntry)+".")
	}
	others := witnesses[min(len(witnesses), 1):]
	if shown := firstN(others, foldedWitnesses); len(shown) > 0 {
		title := moreExamples(r, others)
		if len(shown) < len(others) {
			title = fmt.Sprintf("%d of %s", len(shown), title)
		}
		blocks = append(blocks, fold(title, paragraphs(mapped(shown, example)...)))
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

// allowCommand is the command that accepts a result and all others with its cause, or "" if none can be pasted safely.
func allowCommand(report *result.Report, r result.Result) string {
	id := causeOf(r)
	identified := r.Fingerprints != (result.Fingerprints{}) && report.Old.Commit != ""
	pasteable := len(id) <= longText && Line(id) == id && !strings.HasPrefix(id, "-")
	if !identified || !pasteable {
		return ""
	}
	base := Line(fmt.Sprintf("%.12s", report.Old.Commit))
	return fmt.Sprintf("asbefore allow %s --base %s%s --reason 'WHY'",
		shellQuote(id), shellQuote(base), environmentFlags(id))
}

func located(r result.Result) string {
	switch r.Name {
	case result.ModuleEdit:
		return "module " + codeSpan(r.Path)
	case result.FileEdit:
		return codeSpan(r.Path)
	case result.UpgradeEdit:
		return codeSpan(r.Versions.Title(r.Path))
	}
	return fmt.Sprintf("%s in %s", codeSpan(r.Name), codeSpan(fmt.Sprintf("%s:%d", r.Path, r.Line)))
}

func codeList(names []string) string { return shortList(names, codeSpan, namesInALine) }

func shortList(names []string, show func(string) string, most int) string {
	text := strings.Join(mapped(firstN(names, most), show), ", ")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}

// bullet is an entry of a list, with a nested entry for each fact.
// Each fact is a label and its Markdown, which may be empty.
func bullet(title string, facts ...[2]string) string {
	text := "- " + title
	for _, fact := range facts {
		if fact[1] != "" {
			text += "\n  - " + fact[0] + " " + fact[1]
		}
	}
	return text
}

func noteEntry(note string) string { return "- " + prose(note) }

func undecidedEntry(r result.Result, verifies bool) string {
	facts := contractFacts(r)
	if verifies {
		facts = slices.Insert(facts, 0, [2]string{"Domain:", codeSpan(r.Domain)})
	} else {
		for _, note := range firstN(r.Notes, shownNotes) {
			facts = append(facts, [2]string{"Note:", prose(note)})
		}
	}
	return bullet(located(r)+": "+prose(r.Reason), append(facts,
		[2]string{"Depends on", codeList(r.DependsOn)},
		[2]string{"Search:", clip(searched(r, verifies), longText)},
		caveatFact(r))...)
}

func caveatFact(r result.Result) [2]string {
	code := func(w result.Witness) string { return strings.ReplaceAll(strings.TrimSpace(w.Code), "\n", "; ") }
	return [2]string{"Differs outside that domain, on", codeList(mapped(r.Caveats, code))}
}

func paragraphs(blocks ...string) string { return strings.Join(blocks, "\n\n") }
