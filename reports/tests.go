package reports

import (
	"fmt"
	"strings"

	"asbefore/internal/result"
)

// This file presents the run of the project's tests, and the witnesses that are tests.

// testsRun says what the project's tests gave, or is "" if none ran. Quote marks up the runner's name.
func testsRun(tests *result.Tests, quote func(string) string) string {
	if tests == nil || tests.Runner == "" {
		return ""
	}
	text := fmt.Sprintf("Ran %s with %s", plural(tests.Ran, "test"), quote(clip(tests.Runner, 20)))
	switch {
	case tests.Reached <= 0:
		return text + "; none reached an edit."
	case tests.Variants <= 0:
		return fmt.Sprintf("%s; %d reached an edit.", text, tests.Reached)
	}
	return fmt.Sprintf("%s; %d reached an edit, and gave %s.", text, tests.Reached, plural(tests.Variants, "variant"))
}

// testCommand runs a witness's file from the top of a checkout.
func testCommand(test *result.Test) string {
	path := Line(clip(test.Path, longText))
	if strings.IndexAny(path, "-@") == 0 { // pytest would read an option, or a file of options
		path = "./" + path
	}
	return "pytest " + shellQuote(path)
}

// testSource is a witness's file without the marks of how it was saved, which would show as escapes.
func testSource(test *result.Test) string {
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(test.Text, "\ufeff"))
	return strings.TrimRight(source, "\n")
}

// testFile writes a witness's whole file, and how to run it.
func (p *page) testFile(test *result.Test) {
	p.gap()
	p.line(faint, "# Save this as "+test.Path+". It passes on the old version and fails on the new: "+testCommand(test))
	for line := range strings.SplitSeq(testSource(test), "\n") {
		p.line(plain, line)
	}
}

// testFold is a witness's whole file, and how to run it, in Markdown.
func testFold(test *result.Test) string {
	source := testSource(test)
	if withoutCommands(source, true) != source { // it would be escaped, and then might not run
		return "The whole test cannot be shown here. It is in the JSON report."
	}
	return fold("The whole test", paragraphs(
		"Save it as "+codeSpan(test.Path)+". It passes on the old version, and fails on the new.",
		codeBlock("sh", testCommand(test)), codeBlock("python", source)))
}

// testFolds gives out whole files for as long as they fit.
type testFolds struct {
	room         int // in bytes
	wanted, kept int
}

// of returns what follows a witness's block. One that looks meant needs no test, and so gets no file.
func (f *testFolds) of(w result.Witness) string {
	if w.Test == nil || !unexplained(w) {
		return ""
	}
	f.wanted++
	if len(w.Test.Text) > f.room {
		return ""
	}
	text := "\n\n" + testFold(w.Test)
	if len(text) > f.room {
		return ""
	}
	f.room, f.kept = f.room-len(text), f.kept+1
	return text
}
