package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// comparisonParts are the parts of a comment on edits. Those that need attention are open, and the rest folded.
func comparisonParts(report *result.Report, o outline, files *testFolds) []commentPart {
	release := cmp.Or(report.Release, &result.Release{})
	unexamined, tested := o.standing(result.Unexamined), o.standing(result.Tested)
	conditional, safe := o.standing(result.Conditional), o.standing(result.SafeInItself)
	proved := slices.Concat(o.Proved, o.Identical)
	commands := allowCommands(report, o)
	undecided := func(r result.Result) string { return undecidedEntry(r, false) }
	counted := func(count int, title string) frame { return folded(fmt.Sprintf("%d %s", count, title), "") }
	return []commentPart{
		{noun: "difference", entries: differenceEntries(o.Differences, files),
			frame: firstOpen(openDifferences, "difference")},
		{noun: "breakage", entries: mapped(release.Breakages, breakageEntry),
			frame: titled("Breakages of the public interface")},
		{noun: "caveat on cost", entries: mapped(o.growing(), growthEntry), frame: firstOpen(few, "caveat on cost")},
		{noun: "reason", entries: mapped(obstacles(report, o), obstacleEntry), frame: allOpen("Not examined")},
		{noun: "allow command", entries: commands, frame: allowFrame(gateAdvice(report, o))},
		{noun: "tested edit", entries: testedEntries(tested), frame: allOpen("Only tested")},
		{noun: "release verdict", entries: releaseEntries(report.Release), frame: func(entries []string) string {
			return entries[0]
		}},
		{noun: "review item", entries: mapped(release.Intended, intendedEntry),
			frame: titled("Public differences to review for this release")},
		{noun: "changed setting", entries: mapped(report.Settings, settingEntry),
			frame: titled("This change also alters the settings of asbefore")},
		{noun: "note", entries: mapped(report.Notes, noteEntry), frame: titled("Notes")},
		meantPart(o, result.IntentTested, files), meantPart(o, result.IntentWidened, files),
		{noun: "allowed change", entries: mapped(o.Allowed, allowedEntry), frame: counted(len(o.Allowed), "allowed")},
		{noun: "unproved result", entries: mapped(slices.Concat(unexamined, tested), undecided),
			frame: folded(fmt.Sprintf("Why there is no proof for %d", len(unexamined)+len(tested)), "")},
		{noun: "conditional proof", entries: mapped(conditional, conditionalEntry),
			frame: folded(fmt.Sprintf("%d proved under a condition", len(conditional)), adoption(conditional))},
		{noun: "proviso", entries: mapped(byProviso(safe), safeEntry),
			frame: folded(result.Counted(len(safe), "safe in itself", "safe in themselves"), "")},
		{noun: "proof", entries: mapped(proved, briefProofEntry),
			frame: folded(fmt.Sprintf("%d proved", len(proved)), assumed(proved))},
		{noun: "inert group", entries: mapped(byWhy(report.Inert), inertEntry),
			frame: counted(len(report.Inert), "inert (comments, tests and the like)")},
		{noun: "addition", entries: mapped(release.Additions, additionEntry),
			frame: counted(len(release.Additions), "newly public")},
	}
}

func meantPart(o outline, intent result.Intent, files *testFolds) commentPart {
	all, words := withIntent(o.Meant, intent), intentWords[intent]
	title := result.Counted(len(all), words.one, words.many)
	return commentPart{noun: words.kind + " difference", entries: differenceEntries(all, files),
		frame: func(entries []string) string { return fold(title, paragraphs(entries...)) }}
}

func intendedEntry(d result.Intended) string {
	return "- " + codeSpan(d.Result) + ": " + whyIntended(d, codeSpan)
}

func obstacleEntry(b obstacle) string {
	text := "- **" + b.Why + ".** " + b.Remedy
	say := func(r result.Result) string {
		if b.ShowReason {
			return r.Reason
		}
		return ""
	}
	groups := groupBy(b.Results, say)
	if len(groups) > shownReasons {
		return text + "\n  - " + namesByFile(b.Results, namesInAnEntry)
	}
	for _, group := range groups {
		text += "\n  - " + namesByFile(group, namesInAnEntry)
		if reason := say(group[0]); reason != "" {
			text += ": " + prose(reason)
		}
	}
	return text
}

// namesByFile names up to most results, and each of their files once.
func namesByFile(results []result.Result, most int) string {
	shown := firstN(slices.Concat(byPath(results)...), most)
	text := strings.Join(mapped(byPath(shown), func(file []result.Result) string {
		if len(file) == 1 && slices.Contains(wholeEdits, file[0].Name) {
			return located(file[0])
		}
		return strings.Join(mapped(file, func(r result.Result) string {
			if r.Name == result.ModuleEdit {
				return "the top level"
			}
			return codeSpan(r.Name)
		}), ", ") + " in " + codeSpan(file[0].Path)
	}), "; ")
	if left := len(results) - len(shown); left > 0 {
		text += fmt.Sprintf("; and %d more", left)
	}
	return text
}

// testedEntries give a line to the first few, and first to those with changed lines that never ran.
func testedEntries(results []result.Result) []string {
	results = withFirst(results, func(r result.Result) bool { return len(r.Unreached) > 0 })
	entries := mapped(firstN(results, few), func(r result.Result) string {
		return "- " + located(r) + ": " + tested(r, prose)
	})
	if len(results) > few {
		entries = append(entries, fmt.Sprintf("- and %d more", len(results)-few))
	}
	return entries
}

// allowCommands accept the differences that nothing accounts for, and the other edits that fail the run because they
// differ or were not examined.
func allowCommands(report *result.Report, o outline) []string {
	unexamined := only(o.standing(result.Unexamined), func(r result.Result) bool { return r.Edited })
	wanted := slices.Concat(leads(o.Differences), failing(report, slices.Concat(leads(o.Meant), unexamined)))
	commands := mapped(wanted, func(r result.Result) string { return allowCommand(report, r) })
	return only(distinct(commands), func(command string) bool { return command != "" })
}

// allowFrame puts any advice that would make the commands needless before them.
func allowFrame(advice string) frame {
	return func(commands []string) string {
		block := codeBlock("sh", strings.Join(commands, "\n"))
		text := "To accept an edit as it is, run its line and commit `pyproject.toml`:"
		switch {
		case len(commands) == 1:
			text = "To accept that edit as it is, run this and commit `pyproject.toml`:"
		case len(commands) > openDifferences:
			block = fold("To accept an edit as it is", paragraphs("Run its line, and commit `pyproject.toml`:", block))
			text = ""
		}
		return strings.TrimSpace(paragraphs(strings.TrimSpace(advice+" "+text), block))
	}
}

func allowedEntry(r result.Result) string {
	return bullet(located(r)+": "+prose(r.Reason), [2]string{"Allowed because:", prose(r.Allowed)})
}

func fewNames(ids []string) string { return shortList(ids, codeSpan, few) }

func conditionalEntry(r result.Result) string {
	condition := prose(r.ProvedWhen)
	if guessesTypes(r) {
		condition = codeSpan(r.ProvedWhen)
	}
	return bullet(located(r)+": "+when(condition, proviso(r, fewNames)), caveatFact(r))
}

func safeEntry(group []result.Result) string {
	var all result.Result
	for _, r := range group {
		all.Caveats = append(all.Caveats, r.Caveats...)
	}
	return bullet(namesByFile(group, namesInALine)+": proved, "+proviso(group[0], fewNames), caveatFact(all))
}

func adoption(conditional []result.Result) string {
	if slices.ContainsFunc(conditional, guessesTypes) {
		return "Those types are not known to hold. To adopt them, pass them to `--assume`."
	}
	return ""
}

func briefProofEntry(r result.Result) string {
	text := prose(r.Reason)
	if r.Proof != nil && r.Proof.By == result.Identical {
		text = result.Identical
	} else if r.Domain != "" {
		text = "for all " + codeSpan(r.Domain)
	}
	return bullet(located(r)+": "+text, append(contractFacts(r), caveatFact(r))...)
}

func assumed(proved []result.Result) string {
	made := assumptions(proved)
	if len(made) == 0 {
		return ""
	}
	return "Assuming: " + strings.Join(mapped(firstN(made, namesInALine), prose), "; ") + "."
}

func additionEntry(name string) string { return "- " + codeSpan(name) }

func inertEntry(group []result.Inert) string {
	return "- " + prose(group[0].Why) + ": " + codeList(mapped(group, inertName))
}

func settingEntry(s result.Setting) string {
	old, new := orUnset(codeSpan(s.Old)), orUnset(codeSpan(s.New))
	return fmt.Sprintf("- %s was %s, and is now %s", codeSpan(s.Key), old, new)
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
	entry := fmt.Sprintf("- %s in %s: %s", codeSpan(b.Object), codeSpan(fmt.Sprintf("%s:%d", b.Path, b.Line)),
		prose(b.Detail))
	if b.Allowed != "" {
		entry += "; allowed: " + prose(b.Allowed)
	}
	return entry
}
