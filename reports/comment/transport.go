package comment

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	requestTimeout = time.Minute
	maxAttempts    = 6
	maxRedirects   = 6
	maxResponse    = 256 << 20 // a page of GitLab's longest notes
)

// sleep is a variable so that tests need not wait.
var sleep = func(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// transport carries the requests of both hosts' client libraries, so that one policy holds for both.
// It alone has the token. It follows redirects, retries and words failures itself, and hands a library only
// successful responses.
type transport struct {
	target   Target
	origin   *url.URL
	client   http.Client
	waitLeft time.Duration
	// last is the method and path of the latest request, for messages.
	last string
}

func newTransport(target Target) (*transport, error) {
	if err := target.check(); err != nil {
		return nil, err
	}
	origin, err := url.Parse(strings.TrimRight(target.API, "/"))
	if err != nil || origin.Host == "" || origin.User != nil {
		return nil, errors.New(
			"the API's address is malformed; give --api as https://HOST/PATH, with no user or password")
	}
	ip, _ := netip.ParseAddr(origin.Hostname())
	if origin.Scheme != "https" && !ip.IsLoopback() {
		return nil, errors.New("the API's address is not https, so the token could be read on its way; correct --api")
	}
	t := &transport{target: target, origin: origin, waitLeft: target.Wait}
	t.client = http.Client{Timeout: requestTimeout, CheckRedirect: t.checkRedirect}
	return t, nil
}

var errOtherHost = errors.New("the server points to another host, which is not given the token")

func (t *transport) checkOrigin(address *url.URL) error {
	if address.Scheme != t.origin.Scheme || !strings.EqualFold(address.Host, t.origin.Host) {
		return errOtherHost
	}
	return nil
}

func (t *transport) checkRedirect(next *http.Request, via []*http.Request) error {
	// A 301 turns a POST into a GET, which would seem to succeed.
	if next.Method != via[0].Method || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return t.checkOrigin(next.URL)
}

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="next"`)

// checkNextPage refuses a list that goes on at another host. The libraries would take only the page's number from
// that link, and so might miss our comment and post a second.
func (t *transport) checkNextPage(header http.Header) error {
	link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if link == nil {
		return nil
	}
	next, err := url.Parse(link[1])
	if err != nil {
		return err
	}
	return t.checkOrigin(next)
}

// apiError is a failure, worded for the user. Its status is 0 unless the server refused the request for good.
type apiError struct {
	status int
	text   string
}

func (e *apiError) Error() string { return e.text }

func hasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*apiError](err)
	return ok && failure.status == status
}

func (t *transport) notJSON() error {
	return &apiError{text: "the answer to " + t.last + " is not the JSON of this API; check the API's address"}
}

// explain turns any error of a client library into a message for the user, without the token.
func (t *transport) explain(err error) error {
	if failure, ok := errors.AsType[*apiError](err); ok {
		err = failure
	} else if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = t.notJSON()
	}
	return errors.New(t.target.redact(err.Error()))
}

// RoundTrip waits out rate limits, and retries after a server error. It never retries a POST after one,
// since the comment may have been made all the same.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.last = request.Method + " " + strings.TrimPrefix(request.URL.RequestURI(), t.origin.EscapedPath())
	var content []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if content, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		got, err := t.send(request, content)
		if err != nil {
			return nil, &apiError{text: err.Error() + "; check the API's address and the network"}
		}
		if got.status/100 == 2 {
			return t.accept(request, got)
		}
		pause, err := t.retryAfter(request.Method, got, attempt)
		if err != nil {
			return nil, err
		}
		t.waitLeft -= pause
		if err := sleep(request.Context(), pause); err != nil {
			return nil, err
		}
	}
}

// response is one that has been read to its end, or to maxResponse.
type response struct {
	status int
	header http.Header
	body   []byte
}

func (t *transport) send(original *http.Request, content []byte) (response, error) {
	if err := t.checkOrigin(original.URL); err != nil {
		return response{}, err
	}
	ctx, body := original.Context(), bytes.NewReader(content)
	request, err := http.NewRequestWithContext(ctx, original.Method, original.URL.String(), body)
	if err != nil {
		return response{}, err
	}
	request.Header = original.Header.Clone()
	request.Header.Set("Authorization", "Bearer "+t.target.token)
	request.Header.Set("User-Agent", "asbefore")
	got, err := t.client.Do(request)
	if err != nil {
		return response{}, err
	}
	defer got.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(got.Body, maxResponse))
	return response{got.StatusCode, got.Header, answer}, err
}

func (t *transport) accept(request *http.Request, got response) (*http.Response, error) {
	if !json.Valid(got.body) {
		return nil, t.notJSON()
	}
	if err := t.checkNextPage(got.header); err != nil {
		return nil, &apiError{text: err.Error() + "; check the API's address"}
	}
	body := io.NopCloser(bytes.NewReader(got.body))
	return &http.Response{Request: request, StatusCode: got.status, Header: got.header, Body: body}, nil
}

// retryAfter returns how long to wait before repeating a request that failed, or the error if it is not to be repeated.
func (t *transport) retryAfter(method string, got response, attempt int) (time.Duration, error) {
	message := t.serverMessage(got.body)
	pause, limited := rateLimitPause(got, message, attempt)
	if !limited {
		pause = time.Second << (attempt - 1)
	}
	retryable := limited || got.status >= 500 && method != http.MethodPost
	if retryable && attempt < maxAttempts && pause <= t.waitLeft {
		return pause, nil
	}
	failure := fmt.Sprintf("%s got %d %s%s", t.last, got.status, http.StatusText(got.status), message)
	if limited {
		const remedy = "so run this again then, or raise --wait"
		return 0, &apiError{text: fmt.Sprintf("%s; the rate limit holds for another %s, %s", failure, pause, remedy)}
	}
	return 0, &apiError{got.status, failure + "; " + t.target.host().remedy(got.status)}
}

// serverMessage returns what the server said of a failure, in brackets, or "".
func (t *transport) serverMessage(body []byte) string {
	var failure struct{ Message, Error any }
	_ = json.Unmarshal(body, &failure) // a proxy's page of HTML has no message
	if failure.Message == nil {
		failure.Message = failure.Error
	}
	if failure.Message == nil {
		return ""
	}
	// Redacting comes first, since the cut could leave half a token.
	return fmt.Sprintf(" (%.200s)", t.target.redact(fmt.Sprint(failure.Message)))
}

// rateLimitPause says whether a response is a rate limit, and how long that asks us to wait.
func rateLimitPause(got response, message string, attempt int) (time.Duration, bool) {
	if got.status != http.StatusForbidden && got.status != http.StatusTooManyRequests {
		return 0, false
	}
	header := got.header
	now, err := http.ParseTime(header.Get("Date")) // limits end by the server's clock
	if err != nil {
		now = time.Now()
	}
	until := func(end time.Time) time.Duration { return max(end.Sub(now).Round(time.Second), time.Second) }
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return until(now.Add(time.Duration(seconds) * time.Second)), true
	}
	if end, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return until(end), true
	}
	limit := func(name string) string {
		return cmp.Or(header.Get("X-RateLimit-"+name), header.Get("RateLimit-"+name))
	}
	if reset, err := strconv.ParseInt(limit("Reset"), 10, 64); err == nil && limit("Remaining") == "0" {
		return until(time.Unix(reset, 0)), true
	}
	// GitHub's secondary limit may be a 403 with no header, which only its message tells from a lack of permission.
	limited := got.status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(message), "rate limit")
	return time.Minute << (attempt - 1), limited
}
