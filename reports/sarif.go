package reports

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"asbefore/internal/result"
)

// maxSARIFResults is the most that GitHub accepts in one run.
const maxSARIFResults = 25000

// longTest is the most bytes of a witness's whole file that a message holds.
const longTest = 20000

// SARIF writes the findings in SARIF 2.1.0, for code scanning and editors.
// An allowed change is only a notification, since GitHub opens an alert even for a suppressed result.
func SARIF(w io.Writer, report *result.Report, _ Style) error {
	invocation := sarif.NewInvocation().WithExecutionSuccessful(true)
	notify := func(text string) {
		notification := sarif.NewNotification().WithLevel(sarif.LevelNote).WithMessage(sarifMessage(Line(text)))
		invocation.AddToolExecutionNotification(notification)
	}
	o := arrange(report)
	if !verifies(report) {
		notify(headline(report, o))
	}
	for _, note := range report.AllNotes() {
		notify(note)
	}
	if ran := testsRun(report.Tests, asItIs); ran != "" {
		notify(ran)
	}
	if report.Release != nil {
		notify("smallest version bump: " + report.Release.Bump + ": " + report.Release.Why)
	}
	var alerts []finding
	for _, f := range findings(report, o) {
		if f.allowed == "" {
			alerts = append(alerts, f)
		} else {
			notify(f.Path + "::" + f.Name + " is allowed: " + f.allowed)
		}
	}
	if excess := len(alerts) - maxSARIFResults; excess > 0 {
		notify(fmt.Sprintf("%s left out, since GitHub accepts only %d", plural(excess, "result"), maxSARIFResults))
		alerts = alerts[:maxSARIFResults]
	}

	rules := rulesOf(report)
	run := sarif.NewRun().WithTool(sarifTool(rules)).AddInvocation(invocation)
	for _, f := range alerts {
		run.Results = append(run.Results, sarifResult(f, rules))
	}
	log := sarif.NewReport()
	log.Schema = "https://json.schemastore.org/sarif-2.1.0.json"
	log.AddRun(run)
	return writeJSON(w, log)
}

func sarifTool(rules []rule) *sarif.Tool {
	text := func(text string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(sarifEscape(text))
	}
	driver := sarif.NewToolComponent().WithName("asbefore")
	for _, r := range rules {
		driver.AddRule(sarif.NewReportingDescriptor().
			WithID(r.id).
			WithShortDescription(text(r.title)).
			WithFullDescription(text(r.help)).
			WithHelp(text(r.help)).
			WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(r.level)))
	}
	return sarif.NewTool().WithDriver(driver)
}

func sarifResult(f finding, rules []rule) *sarif.Result {
	fingerprint := f.fingerprint()
	r := sarif.NewResult().
		WithRuleID(f.rule.id).
		WithRuleIndex(slices.Index(rules, f.rule)).
		WithLevel(f.level).
		WithMessage(sarifMessage(f.text()).WithMarkdown(sarifBraces.Replace(f.markdown()))).
		AddLocation(sarifLocation(f.Callable)).
		WithPartialFingerprints(map[string]string{
			"asbefore/v1": fingerprint,
			// GitHub reads only this one, which it writes as a hash and a count of that hash's occurrences.
			"primaryLocationLineHash": fingerprint[:16] + ":1",
		})
	for i, caller := range firstN(f.callers, namesInALine) {
		message := sarifMessage(Line(caller.Name) + " differs for the same cause")
		r.AddRelatedLocation(sarifLocation(callableOf(caller)).WithID(i + 1).WithMessage(message))
	}
	return r
}

// fingerprint leaves out the line, so that an alert follows its callable when that moves.
func (f finding) fingerprint() string {
	identity := []string{f.rule.id, f.Path, f.Name}
	if f.rule == ruleBreakage { // one object can have several
		identity = append(identity, f.reason)
	}
	if f.obligation != "" {
		identity = append(identity, f.obligation)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(identity, "\x00"))))
}

func (f finding) markdown() string {
	blocks := []string{codeSpan(f.subject()) + ": " + prose(f.reason)}
	if f.contract != "" {
		blocks = append(blocks, codeBlock("text", f.contract))
	}
	if f.witness != "" {
		blocks = append(blocks, codeBlock("python", f.witness))
	}
	if f.test != nil && len(f.test.Text) <= longTest {
		blocks = append(blocks, testFold(f.test))
	}
	if len(f.callers) > 0 {
		blocks = append(blocks, "It shows in "+codeList(f.callerIDs())+".")
	}
	if f.advice != "" {
		blocks = append(blocks, f.advice)
	}
	if f.allow != "" {
		blocks = append(blocks, "To accept it as it is:", codeBlock("sh", f.allow))
	}
	return paragraphs(blocks...)
}

func sarifLocation(c result.Callable) *sarif.Location {
	file := sarif.NewArtifactLocation().WithURI((&url.URL{Path: c.Path}).String()).WithURIBaseID("%SRCROOT%")
	region := sarif.NewRegion().WithStartLine(max(c.Line, 1))
	return sarif.NewLocation().
		WithPhysicalLocation(sarif.NewPhysicalLocation().WithArtifactLocation(file).WithRegion(region)).
		AddLogicalLocation(sarif.NewLogicalLocation().WithFullyQualifiedName(Line(c.Name)))
}

// In a message, {0} is a placeholder and [text](target) a link, even in plain text.
var (
	sarifBraces   = strings.NewReplacer("{", "{{", "}", "}}")
	sarifBrackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

func sarifMessage(text string) *sarif.Message { return sarif.NewTextMessage(sarifEscape(text)) }

func sarifEscape(text string) string {
	if strings.Contains(text, "](") {
		text = sarifBrackets.Replace(text)
	}
	return sarifBraces.Replace(text)
}
