package reports

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// sarifResults is the most that GitHub accepts in one run.
const sarifResults = 25000

// sarifObject is a JSON object. The schema names each of its keys, and each is used once here.
type sarifObject = map[string]any

// SARIF writes the findings in SARIF 2.1.0, for code scanning and editors.
// An allowed change is only a notification, since GitHub opens an alert even for a suppressed result.
func SARIF(w io.Writer, report *result.Report, _ Style) error {
	var descriptors []sarifObject
	for _, r := range rulesOf(report) {
		descriptors = append(descriptors, sarifObject{
			"id":                   r.id,
			"shortDescription":     sarifText(r.title),
			"fullDescription":      sarifText(r.help),
			"help":                 sarifText(r.help),
			"defaultConfiguration": sarifObject{"level": r.level},
		})
	}
	notifications := []sarifObject{}
	notify := func(text string) {
		notifications = append(notifications, sarifObject{"level": "note", "message": sarifText(Line(text))})
	}
	o := arrange(report)
	if !verifies(report) {
		notify(headline(report, o))
	}
	for _, note := range report.Notes {
		notify(note)
	}
	if report.Release != nil {
		notify("smallest version bump: " + report.Release.Bump + ": " + report.Release.Why)
	}
	var all []finding
	for _, f := range findings(report, o) {
		if f.allowed == "" {
			all = append(all, f)
		} else {
			notify(f.Path + "::" + f.Name + " is allowed: " + f.allowed)
		}
	}
	if len(all) > sarifResults {
		notify(fmt.Sprintf("%s left out, since GitHub accepts only %d", plural(len(all)-sarifResults, "result"), sarifResults))
		all = all[:sarifResults]
	}
	results := []sarifObject{}
	for _, f := range all {
		results = append(results, sarifResult(f, rulesOf(report)))
	}
	return writeJSON(w, sarifObject{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []sarifObject{{
			"tool":        sarifObject{"driver": sarifObject{"name": "asbefore", "rules": descriptors}},
			"invocations": []sarifObject{{"executionSuccessful": true, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	})
}

func sarifResult(f finding, rules []rule) sarifObject {
	// An alert follows its callable from line to line. One object can have several breakages.
	identity := []string{f.rule.id, f.Path, f.Name}
	if f.rule == ruleBreakage {
		identity = append(identity, f.reason)
	}
	if f.obligation != "" {
		identity = append(identity, f.obligation)
	}
	fingerprint := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(identity, "\x00"))))
	message := sarifText(f.text())
	message["markdown"] = sarifBraces.Replace(f.markdown())
	r := sarifObject{
		"ruleId":    f.rule.id,
		"ruleIndex": slices.Index(rules, f.rule),
		"level":     f.level,
		"message":   message,
		"locations": []sarifObject{sarifLocation(f.Callable)},
		// GitHub reads only the second, which it writes as a hash and a count of that hash's occurrences.
		"partialFingerprints": sarifObject{
			"asbefore/v1":             fingerprint,
			"primaryLocationLineHash": fingerprint[:16] + ":1",
		},
	}
	var related []sarifObject
	for i, caller := range f.callers[:min(len(f.callers), namesInALine)] {
		location := sarifLocation(result.Callable{Path: caller.Path, Name: caller.Name, Line: caller.Line})
		location["id"], location["message"] = i+1, sarifText(Line(caller.Name)+" differs for the same cause")
		related = append(related, location)
	}
	if related != nil {
		r["relatedLocations"] = related
	}
	return r
}

func (f finding) markdown() string {
	blocks := []string{codeSpan(f.subject()) + ": " + prose(f.reason)}
	if f.advice != "" {
		blocks = append(blocks, f.advice)
	}
	if f.contract != "" {
		blocks = append(blocks, codeBlock("text", f.contract))
	}
	if f.witness != "" {
		blocks = append(blocks, codeBlock("python", f.witness))
	}
	if len(f.callers) > 0 {
		blocks = append(blocks, "It shows in "+codeList(f.callerIDs())+".")
	}
	if f.allow != "" {
		blocks = append(blocks, "To accept it as it is:", codeBlock("sh", f.allow))
	}
	return paragraphs(blocks...)
}

func sarifLocation(c result.Callable) sarifObject {
	return sarifObject{
		"physicalLocation": sarifObject{
			"artifactLocation": sarifObject{"uri": (&url.URL{Path: c.Path}).String(), "uriBaseId": "%SRCROOT%"},
			"region":           sarifObject{"startLine": max(c.Line, 1)},
		},
		"logicalLocations": []sarifObject{{"fullyQualifiedName": Line(c.Name)}},
	}
}

// In a message, {0} is a placeholder and [text](target) a link, even in plain text.
var (
	sarifBraces   = strings.NewReplacer("{", "{{", "}", "}}")
	sarifBrackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

func sarifText(text string) sarifObject {
	if strings.Contains(text, "](") {
		text = sarifBrackets.Replace(text)
	}
	return sarifObject{"text": sarifBraces.Replace(text)}
}
