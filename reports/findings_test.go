package reports

import (
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"asbefore/internal/result"
)

// sarifSchema is the OASIS schema, which go-sarif holds in a constant. Its own Validate would drop unknown keys first.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	t.Helper()
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(strings.TrimSpace(string(folder)) + "/schema.go")
	if err != nil {
		t.Fatal(err)
	}
	text := string(source)
	constant := text[strings.Index(text, "`")+1 : strings.LastIndex(text, "`")]
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(constant))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSARIFFollowsTheSchema(t *testing.T) {
	schema := sarifSchema(t)
	problems := func(text string) []gojsonschema.ResultError {
		verdict, err := schema.Validate(gojsonschema.NewStringLoader(text))
		if err != nil {
			t.Fatal(err)
		}
		return verdict.Errors()
	}
	odd := pullRequest()
	poison(reflect.ValueOf(odd), strings.Join(markupPieces, ""))
	odd.Results[4].Line = 0
	for _, report := range []*result.Report{{}, pullRequest(), odd} {
		if found := problems(formatted(t, "sarif", report)); len(found) > 0 {
			t.Error(found)
		}
	}
	if len(problems(strings.Replace(formatted(t, "sarif", pullRequest()), "startLine", "firstLine", 1))) == 0 {
		t.Error("the schema accepts a wrong key")
	}
}

func sarifResultsOf(t *testing.T, report *result.Report) []*sarif.Result {
	t.Helper()
	log, err := sarif.FromString(formatted(t, "sarif", report))
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0].Results
}

func TestProjectTextStaysTextInSARIF(t *testing.T) {
	const path = "a:b/größe #1?%.py"
	report := sample()
	report.Results[4].Path, report.Results[4].Reason = path, "gives {0} for [a](1) @me"
	got := sarifResultsOf(t, report)[0]
	uri, err := url.Parse(*got.Locations[0].PhysicalLocation.ArtifactLocation.URI)
	if err != nil || uri.Scheme != "" || strings.TrimPrefix(uri.Path, "./") != path {
		t.Errorf("got %v, %v", uri, err)
	}
	if !strings.HasPrefix(*got.Message.Text, `drain: gives {{0}} for \[a\](1) @me`) {
		t.Error(*got.Message.Text)
	}
	staysText(t, *got.Message.Markdown)
}

func TestASARIFAlertKeepsItsIdentityWhenItMoves(t *testing.T) {
	moved := pullRequest()
	for i := range moved.Results {
		moved.Results[i].Line += 10
	}
	after, seen := sarifResultsOf(t, moved), map[string]bool{}
	for i, before := range sarifResultsOf(t, pullRequest()) {
		for _, key := range []string{"asbefore/v1", "primaryLocationLineHash"} {
			identity := before.PartialFingerprints[key]
			if identity == "" || seen[identity] || identity != after[i].PartialFingerprints[key] {
				t.Errorf("%s has the %s %q", *before.Message.Text, key, identity)
			}
			seen[identity] = true
		}
	}
}

func TestAnAllowedChangeOpensNoAlert(t *testing.T) {
	report := sample()
	open := len(sarifResultsOf(t, report))
	report.Results[4].Allowed = "it was wrong"
	if got := len(sarifResultsOf(t, report)); got != open-1 {
		t.Errorf("%d results of %d are left", got, open)
	}
	if text := formatted(t, "sarif", report); !strings.Contains(text, "::drain is allowed: it was wrong") {
		t.Error(text)
	}
}

func TestProjectTextCannotAddAWorkflowCommand(t *testing.T) {
	annotation := regexp.MustCompile(`^::(error|warning|notice) file=[^:,\r]*,line=\d+,title=[\w ]+::[^\r]*$`)
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		report := pullRequest()
		poison(reflect.ValueOf(report), markupMix(random))
		commands := 0
		for line := range strings.SplitSeq(formatted(t, "github", report), "\n") {
			if annotation.MatchString(line) {
				line, commands = line[2:], commands+1
			}
			if logCommand.MatchString(line) ||
				Line(strings.ReplaceAll(line, "\t", "")) != strings.ReplaceAll(line, "\t", "") {
				t.Fatalf("got %q", line)
			}
		}
		if want := len(findings(report, arrange(report))); commands != want {
			t.Fatalf("%d commands for %d findings", commands, want)
		}
	}
	report := sample()
	report.Results[4].Path, report.Results[4].Reason = "a,b:c%.py", "100%0A"
	if got := formatted(t, "github", report); !strings.Contains(got,
		"\n::error file=a%2Cb%3Ac%25.py,line=21,title=Behaves differently::drain: 100%250A%0A") {
		t.Error(got)
	}
}

func TestAnnotationsStopAtGitHubsLimit(t *testing.T) {
	report := sample()
	for range 12 {
		report.Results = append(report.Results, report.Results[3])
	}
	got := formatted(t, "github", report)
	if strings.Count(got, "::warning ") != 10 || strings.Count(got, "::error ") != 1 ||
		!strings.Contains(got, "\n3 annotations left out") {
		t.Error(got)
	}
}
