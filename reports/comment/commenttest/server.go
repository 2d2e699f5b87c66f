// Package commenttest imitates, on a loopback port, the part of GitHub's and GitLab's APIs that package comment uses.
//
// It follows their documentation: pages of 30 or up to 100 with a Link header, limits on a comment's size, a workflow's
// token that may not ask who it is, and a token that may edit anyone's comment. It holds one project, Project.
package commenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// Project is the name of the only project.
const Project = "acme/shop"

// The tokens that the server knows.
const (
	WorkflowToken = "workflow-token" // posts as github-actions[bot]
	AppToken      = "app-token"      // posts as checker[bot]
	UserToken     = "user-token"     // posts as robot
	ReadToken     = "read-token"     // cannot post
)

var accounts = map[string]string{
	WorkflowToken: "github-actions[bot]",
	AppToken:      "checker[bot]",
	UserToken:     "robot",
	ReadToken:     "github-actions[bot]",
}

// Comment is one on a pull request.
type Comment struct {
	Number       int
	Author, Body string
}

// Pull is an open pull request, whose Branch is OWNER:NAME.
type Pull struct {
	Number         int
	Repository     int
	Branch, Commit string
}

// State is what the server holds. A comment's id is its index.
type State struct {
	// Prefix is the path under which both APIs lie, as on GitHub Enterprise Server or a self-managed GitLab.
	Prefix   string
	Pulls    []Pull
	Comments []Comment
	// Requests lists each as its method and path.
	Requests []string
	// Intercept, if it is set, sees each request first, and returns whether it answered.
	Intercept func(http.ResponseWriter, *http.Request) bool
}

// Server serves GitHub's API at URL, and GitLab's at URL/api/v4.
type Server struct {
	URL   string
	mutex sync.Mutex
	state State
}

// Start starts a server that lasts as long as the test.
func Start(t *testing.T, state State) *Server {
	s := &Server{state: state}
	const github, gitlab = " /repos/" + Project, " /api/v4/projects/acme%2Fshop/merge_requests/{number}"
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /user":                                   s.user,
		"GET" + github + "/pulls":                     s.pulls,
		"GET" + github + "/pulls/{number}":            s.pull,
		"GET" + github + "/issues/{number}/comments":  s.comments,
		"POST" + github + "/issues/{number}/comments": s.write,
		"PATCH" + github + "/issues/comments/{id}":    s.write,
		"GET /api/v4/user":                            s.user,
		"GET" + gitlab:                                s.pull,
		"GET" + gitlab + "/notes":                     s.comments,
		"POST" + gitlab + "/notes":                    s.write,
		"PUT" + gitlab + "/notes/{id}":                s.write,
	} {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.state.Requests = append(s.state.Requests, r.Method+" "+r.URL.Path)
		switch {
		case s.state.Intercept != nil && s.state.Intercept(w, r):
		case accounts[token(r)] == "":
			Fail(w, http.StatusUnauthorized, "Bad credentials")
		default:
			http.StripPrefix(state.Prefix, mux).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + state.Prefix
	return s
}

// State returns the state as it is now.
func (s *Server) State() State {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now := s.state
	now.Comments = slices.Clone(now.Comments)
	return now
}

// Push moves the head of the first pull request.
func (s *Server) Push(commit string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.state.Pulls[0].Commit = commit
}

type object = map[string]any

// Fail answers with an error in the form that both hosts use.
func Fail(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"message": message})
}

func answer(w http.ResponseWriter, status int, value any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func token(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
func isGitLab(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/v4/") }

func integer(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func page(w http.ResponseWriter, r *http.Request, items []object) {
	query := r.URL.Query()
	size, number := min(cmp.Or(integer(query.Get("per_page")), 30), 100), max(integer(query.Get("page")), 1)
	link := func(number int, relation string) string {
		query.Set("page", strconv.Itoa(number))
		return fmt.Sprintf(`<http://%s%s?%s>; rel="%s"`, r.Host, r.URL.EscapedPath(), query.Encode(), relation)
	}
	links := link(1, "first")
	if number*size < len(items) {
		links += ", " + link(number+1, "next")
		if isGitLab(r) {
			w.Header().Set("X-Next-Page", strconv.Itoa(number+1))
		}
	}
	w.Header().Set("Link", links)
	first, end := min((number-1)*size, len(items)), min(number*size, len(items))
	answer(w, http.StatusOK, append([]object{}, items[first:end]...))
}

func (s *Server) user(w http.ResponseWriter, r *http.Request) {
	switch {
	case token(r) != UserToken:
		Fail(w, http.StatusForbidden, "Resource not accessible by integration")
	case isGitLab(r):
		answer(w, http.StatusOK, object{"username": accounts[token(r)]})
	default:
		answer(w, http.StatusOK, object{"login": accounts[token(r)]})
	}
}

func (p Pull) describe(r *http.Request) object {
	if isGitLab(r) {
		return object{"iid": p.Number, "sha": p.Commit}
	}
	return object{"number": p.Number, "head": object{"sha": p.Commit, "repo": object{"id": p.Repository}}}
}

func (s *Server) pulls(w http.ResponseWriter, r *http.Request) {
	var items []object
	for _, p := range s.state.Pulls {
		if head := r.URL.Query().Get("head"); head == "" || head == p.Branch {
			items = append(items, p.describe(r))
		}
	}
	page(w, r, items)
}

// find returns the pull request that the path names, or answers that there is none.
func (s *Server) find(w http.ResponseWriter, r *http.Request) (Pull, bool) {
	for _, p := range s.state.Pulls {
		if p.Number == integer(r.PathValue("number")) {
			return p, true
		}
	}
	Fail(w, http.StatusNotFound, "Not Found")
	return Pull{}, false
}

func (s *Server) pull(w http.ResponseWriter, r *http.Request) {
	if p, ok := s.find(w, r); ok {
		answer(w, http.StatusOK, p.describe(r))
	}
}

func (s *Server) describe(r *http.Request, id int) object {
	c := s.state.Comments[id]
	if isGitLab(r) {
		return object{"id": id, "body": strings.TrimSpace(c.Body), "author": object{"username": c.Author}}
	}
	return object{"id": id, "body": c.Body, "user": object{"login": c.Author}}
}

func (s *Server) comments(w http.ResponseWriter, r *http.Request) {
	if p, ok := s.find(w, r); ok {
		var items []object
		for id, c := range s.state.Comments {
			if c.Number == p.Number {
				items = append(items, s.describe(r, id))
			}
		}
		page(w, r, items)
	}
}

func (s *Server) write(w http.ResponseWriter, r *http.Request) {
	var content struct{ Body string }
	limit := 65536
	if isGitLab(r) {
		limit = 1000000
	}
	malformed := json.NewDecoder(r.Body).Decode(&content) != nil
	switch {
	case token(r) == ReadToken:
		Fail(w, http.StatusForbidden, "Resource not accessible by integration")
	case malformed || content.Body == "" || utf8.RuneCountInString(content.Body) > limit:
		Fail(w, http.StatusUnprocessableEntity, "Validation Failed")
	case r.Method != http.MethodPost:
		id := integer(r.PathValue("id"))
		s.state.Comments[id].Body = content.Body
		answer(w, http.StatusOK, s.describe(r, id))
	default:
		if p, ok := s.find(w, r); ok {
			s.state.Comments = append(s.state.Comments, Comment{p.Number, accounts[token(r)], content.Body})
			answer(w, http.StatusCreated, s.describe(r, len(s.state.Comments)-1))
		}
	}
}
