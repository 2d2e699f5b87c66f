package dafny

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// check is one entry of a log.
type check struct {
	name    string // of the declaration, without its module
	body    bool   // the check of a lemma's proof, not of well-formedness
	outcome string // in lower case: correct, errors, timedout, outofresource...
	seconds float64
}

// dafny2 is Debian's Dafny 2.3.
type dafny2 struct{}

func (dafny2) options(limits Limits) []string {
	arithmetic := "/arith:0" // otherwise % stands behind a function, and simple sums of remainders are not decided
	if limits.Plain {
		arithmetic = "/arith:1"
	}
	return []string{
		"/nologo", "/compile:0", "/noCheating:1", arithmetic,
		"/noinfer",                  // there are no loops to infer invariants for
		"/z3opt:smt.arith.solver=2", // as Dafny 4 has it; the newer solver can search without end among quotients
		// As Dafny 4 has it. From a random start, the older solver can search without end too.
		"/proverOpt:O:smt.ARITH.RANDOM_INITIAL_VALUE=false",
		"/errorLimit:1", // each further error costs another query, with the whole budget
		"/rlimit:" + strconv.Itoa(limits.Resources),
	}
}

func (d dafny2) arguments(limits Limits, z3 string) []string {
	args := append(d.options(limits), "/trace", "/xml:"+d.logFile(), "/timeLimit:"+limits.seconds())
	if z3 != "" {
		args = append(args, "/z3exe:"+z3)
	}
	return append(args, ProductFile)
}

func (dafny2) logFile() string { return "log.xml" }
func (dafny2) announces() bool { return false }

func (dafny2) progress(line string) (string, bool) {
	if rest, found := strings.CutPrefix(line, "Verifying "); found {
		return demangle(strings.TrimSuffix(rest, " ...")), true
	}
	return "", line == "Coalescing blocks..." // a module's checks begin
}

// demangle reads a name such as Impl$$_8_Product.__default.Same__loop.
func demangle(name string) string {
	return strings.ReplaceAll(name[strings.LastIndexByte(name, '.')+1:], "__", "_")
}

func (dafny2) checks(log []byte) ([]check, error) {
	var parsed struct {
		XMLName xml.Name `xml:"boogie"`
		Methods []struct {
			Name       string `xml:"name,attr"`
			Conclusion struct {
				Outcome  string `xml:"outcome,attr"`
				Duration string `xml:"duration,attr"`
			} `xml:"conclusion"`
		} `xml:"method"`
	}
	if err := xml.Unmarshal(log, &parsed); err != nil {
		return nil, err
	}
	var checks []check
	for _, m := range parsed.Methods {
		seconds, _ := strconv.ParseFloat(m.Conclusion.Duration, 64)
		isBody := strings.HasPrefix(m.Name, "Impl$$")
		checks = append(checks, check{demangle(m.Name), isBody, m.Conclusion.Outcome, seconds})
	}
	return checks, nil
}

// dafny4 is Dafny 4.9.1 and later.
type dafny4 struct{}

func (dafny4) options(limits Limits) []string {
	resources := strconv.Itoa(limits.Resources)
	return []string{"verify", "--function-syntax", "3", "--allow-warnings", "--resource-limit", resources}
}

func (d dafny4) arguments(limits Limits, z3 string) []string {
	args := d.options(limits)
	reporting := []string{
		"--show-snippets=false", "--progress", "Symbol", "--log-format", "json;LogFileName=" + d.logFile(),
	}
	args = slices.Insert(args, len(args)-2, reporting...)
	args = append(args, "--verification-time-limit", limits.seconds())
	if z3 != "" {
		args = append(args, "--solver-path", z3)
	}
	return append(args, ProductFile)
}

func (dafny4) logFile() string { return "log.json" }
func (dafny4) announces() bool { return true }

var waitingFor = regexp.MustCompile(`Waiting for (?:\w+\.)?(\w+) to verify`)

func (dafny4) progress(line string) (string, bool) {
	if match := waitingFor.FindStringSubmatch(line); match != nil {
		return match[1], true
	}
	return "", false
}

func (dafny4) checks(log []byte) ([]check, error) {
	var parsed struct {
		VerificationResults []struct {
			Name, Outcome string
			VCResults     []struct{ RunTime string }
		}
	}
	if err := json.Unmarshal(log, &parsed); err != nil {
		return nil, err
	}
	if parsed.VerificationResults == nil {
		return nil, errors.New("the log has no results")
	}
	var checks []check
	for _, r := range parsed.VerificationResults {
		name, part, _ := strings.Cut(r.Name, " ")
		name = name[strings.IndexByte(name, '.')+1:]
		c := check{name: name, body: part == "(correctness)", outcome: strings.ToLower(r.Outcome)}
		for _, batch := range r.VCResults {
			if clock, err := time.Parse(time.TimeOnly, batch.RunTime); err == nil {
				c.seconds += clock.Sub(clock.Truncate(24 * time.Hour)).Seconds()
			}
		}
		checks = append(checks, c)
	}
	return checks, nil
}
