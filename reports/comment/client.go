package comment

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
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
	mostAttempts   = 6
	mostPages      = 200
	largestAnswer  = 256 << 20 // a page of GitLab's longest notes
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

// client calls one host's API. Its Wait is what is left.
type client struct {
	Target
	origin *url.URL
	http   http.Client
}

func newClient(target Target) (*client, error) {
	if err := target.check(); err != nil {
		return nil, err
	}
	target.API = strings.TrimRight(target.API, "/")
	origin, err := url.Parse(target.API)
	if err != nil || origin.Host == "" || origin.User != nil {
		return nil, errors.New("the API's address is malformed; give --api as https://HOST/PATH, with no user or password")
	}
	if ip, _ := netip.ParseAddr(origin.Hostname()); origin.Scheme != "https" && !ip.IsLoopback() {
		return nil, errors.New("the API's address is not https, so the token could be read on its way; correct --api")
	}
	c := &client{Target: target, origin: origin}
	c.http = http.Client{Timeout: requestTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.Method != via[0].Method || len(via) > mostAttempts { // a write that became a GET would seem to succeed
			return http.ErrUseLastResponse
		}
		return c.sameOrigin(next.URL)
	}}
	return c, nil
}

var errElsewhere = errors.New("the server points to another host, which is not given the token")

func (c *client) sameOrigin(address *url.URL) error {
	if address.Scheme != c.origin.Scheme || !strings.EqualFold(address.Host, c.origin.Host) {
		return errElsewhere
	}
	return nil
}

func (c *client) redact(text string) string { return strings.ReplaceAll(text, c.token, "***") }

// refusal is an answer other than success.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func hasStatus(err error, status int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status
}

// call sends content, unless that is nil, and decodes the answer. It waits out rate limits, and tries again
// after a server's failure, except that of a POST, which may have made a comment all the same.
func (c *client) call(ctx context.Context, method, address string, content map[string]string, into any) (http.Header, error) {
	what := method + " " + strings.TrimPrefix(address, c.API)
	for attempt := 1; ; attempt++ {
		got, err := c.send(ctx, method, address, content)
		if err != nil {
			return nil, fmt.Errorf("%w; check the API's address and the network", err)
		}
		status := got.status
		if status/100 == 2 {
			if json.Unmarshal(got.body, into) != nil {
				return nil, fmt.Errorf("the answer to %s is not the JSON of this API; check the API's address", what)
			}
			return got.header, nil
		}
		said := c.message(got.body)
		failure := fmt.Sprintf("%s got %d %s%s", what, status, http.StatusText(status), said)
		pause, limited := ratePause(got, said, attempt)
		if !limited {
			pause = time.Second << (attempt - 1)
		}
		again := limited || status >= 500 && method != http.MethodPost
		switch {
		case again && attempt < mostAttempts && pause <= c.Wait:
			c.Wait -= pause
			if err := sleep(ctx, pause); err != nil {
				return nil, err
			}
		case limited:
			return nil, fmt.Errorf("%s; the rate limit holds for another %s, so run this again then, or raise --wait", failure, pause)
		default:
			return nil, &refusal{status, failure + "; " + c.remedy(status)}
		}
	}
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (c *client) send(ctx context.Context, method, address string, content map[string]string) (reply, error) {
	var body []byte
	if content != nil {
		body, _ = json.Marshal(content) // strings cannot fail
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	if err := c.sameOrigin(request.URL); err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "asbefore")
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	return reply{response.StatusCode, response.Header, answer}, err
}

// message returns what the server said of a failure, in brackets, or "".
func (c *client) message(answer []byte) string {
	var said struct{ Message, Error any }
	_ = json.Unmarshal(answer, &said) // a proxy's page of HTML says nothing
	if said.Message == nil {
		said.Message = said.Error
	}
	if said.Message == nil {
		return ""
	}
	return fmt.Sprintf(" (%.200s)", c.redact(fmt.Sprint(said.Message)))
}

// ratePause says whether an answer is a rate limit, and how long that asks us to wait.
func ratePause(got reply, said string, attempt int) (time.Duration, bool) {
	if got.status != http.StatusForbidden && got.status != http.StatusTooManyRequests {
		return 0, false
	}
	header := got.header
	now, err := http.ParseTime(header.Get("Date")) // the server's clock, by which its limits end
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
	return time.Minute << (attempt - 1), got.status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(said), "rate limit")
}

func (c *client) remedy(status int) string {
	host := c.host()
	switch {
	case status == http.StatusUnauthorized:
		return host.token + " is wrong or has expired"
	case status == http.StatusForbidden:
		return host.token + " needs " + host.permission
	case status == http.StatusNotFound:
		return "check the project and the number, and that the token can see them"
	case status/100 == 3:
		return "the project may have moved, so check its name"
	}
	return "run this again later"
}

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="next"`)

// pages yields each item of a list, and ends with the error if there is one.
func pages[Item any](ctx context.Context, c *client, address string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		var none Item
		for range mostPages {
			var items []Item
			header, err := c.call(ctx, http.MethodGet, address, nil, &items)
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			next := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
			if next == nil {
				return
			}
			address = next[1]
		}
		yield(none, fmt.Errorf("the server's list has not ended after %d pages; check the API's address", mostPages))
	}
}
