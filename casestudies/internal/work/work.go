// Package work does what a study needs of one machine: it finds a repository's pairs, and compares one pair.
//
// Clones, downloads and environments are kept in a cache that several processes may share, and
// that a process may be killed while filling. Every step runs in a child process under a limit.
// Trouble with a repository or a pair is a Failure in the answer; an error means that this machine
// cannot go on, because it was interrupted or its disk is full, and says nothing of the pair.
package work

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"sync"
	"time"

	"asbefore/casestudies/internal/manifest"
	"asbefore/internal/result"
)

// Machine holds the choices that differ from one machine to the next.
type Machine struct {
	Self    string // the asbefore that compares
	Version string // its version
	Cache   string
	// Mirror, if set, is a folder that holds every remote repository as OWNER/NAME. Nothing is then cloned.
	Mirror string
	// Python is the interpreter for repositories that name none. It and the provers may be empty.
	Python, Dafny, Z3, CVC5, Lean string
	Unsandboxed                   bool

	askVersions  sync.Once
	versions     map[string]string
	fillFailures sync.Map // by the cache's folder
}

// Pair is two revisions. Their Commit is a git commit, the digest of local files, or empty for a package.
type Pair struct {
	Old result.Revision `json:"old"`
	New result.Revision `json:"new"`
	// Subject is the first line of the message of a commit that was picked from history.
	Subject string `json:"subject,omitempty"`
	// Problem says why the pair cannot be compared.
	Problem string `json:"problem,omitempty"`
}

// Job is one comparison.
type Job struct {
	Spec manifest.Spec `json:"spec"`
	Pair Pair          `json:"pair"`
}

// Key is the same for two jobs if one's result serves for the other. A repository may move, and limits may change.
func (j Job) Key() string {
	source := j.Spec.Source
	source.URL, source.Folder = "", ""
	return Digest(j.Spec.Name, source, j.Spec.Options, j.Pair.Old, j.Pair.New)
}

// Outcome is what came of a job: a report, or else a failure.
type Outcome struct {
	Report  *result.Report `json:"report,omitempty"`
	Failure string         `json:"failure,omitempty"`
	// Exceeded is the limit that the comparison ran into, if that is the failure.
	Exceeded time.Duration `json:"exceeded,omitempty"`
	// Tools gives the version of each program that took part, and Installed the packages in the environment.
	Tools     map[string]string `json:"tools,omitempty"`
	Installed []string          `json:"installed,omitempty"`
	Seconds   float64           `json:"seconds"`
}

// Digest names some values by their JSON.
func Digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // they are plain data
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
