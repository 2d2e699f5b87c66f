package propose

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

const (
	// Ollama is the endpoint where none is named.
	Ollama = "http://localhost:11434/v1"

	maxReplyBytes = 1 << 20
	maxQuoted     = 200
	// minSecretLength is the length below which a key is a placeholder, such as "none", that any clause may contain.
	minSecretLength = 8
)

// Model is a model behind an OpenAI-compatible endpoint.
type Model struct {
	// TimeoutFlag is the one that errors name.
	TimeoutFlag string

	name, key string
	url       *url.URL
	client    *http.Client
	// needsSchema is set once the server has refused to answer with just any JSON object, as LM Studio does.
	needsSchema bool
}

// NewModel checks the user's choice, and sends nothing. The key, if any, is in the environment variable keyVariable.
func NewModel(name, endpoint, keyVariable string, timeout time.Duration) (*Model, error) {
	address, err := url.Parse(cmp.Or(endpoint, Ollama))
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		return nil, fmt.Errorf("--endpoint is not an HTTP address; write it like %s", Ollama)
	case address.User != nil:
		return nil, errors.New("--endpoint holds a user name or a password; give a key with --api-key-env")
	case keyVariable != "" && endpoint == "":
		return nil, errors.New("--api-key-env needs --endpoint; a key goes only to an endpoint that is named with it")
	case keyVariable != "" && address.Scheme != "https" && !isLoopback(address.Hostname()):
		return nil, fmt.Errorf("a key is not sent to %s over plain HTTP; use HTTPS, or a loopback address",
			address.Host)
	}
	key := strings.TrimSpace(os.Getenv(keyVariable))
	if keyVariable != "" && key == "" {
		return nil, errors.New("the environment variable that --api-key-env names is not set; " +
			"give the name of the variable that holds the key")
	}
	address.Path = strings.TrimRight(address.Path, "/")
	if !strings.HasSuffix(address.Path, "/chat/completions") {
		address.Path = cmp.Or(address.Path, "/v1") + "/chat/completions"
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Timeout: timeout, CheckRedirect: stay}
	return &Model{TimeoutFlag: "--timeout", name: name, key: key, url: address, client: client}, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Some servers take only the first of these formats of a reply, and some only the second.
const (
	anyObject    = `{"type": "json_object"}`
	contractOnly = `{"type": "json_schema", "json_schema": {"name": "contract", "strict": true, "schema": {
		"type": "object", "required": ["requires", "ensures"], "additionalProperties": false,
		"properties": {
			"requires": {"type": "array", "items": {"type": "string"}},
			"ensures": {"type": "array", "items": {"type": "string"}}}}}}`
)

// ask returns the model's answer. No error or answer holds the key.
func (m *Model) ask(ctx context.Context, system, user, schema string) (string, error) {
	format := anyObject
	if m.needsSchema {
		format = schema
	}
	body, err := json.Marshal(map[string]any{
		"model": m.name, "stream": false, "response_format": json.RawMessage(format),
		"messages": []message{{"system", system}, {"user", user}},
	})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url.String(), bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		request.Header.Set("Authorization", "Bearer "+m.key)
	}
	response, err := m.client.Do(request)
	if err != nil {
		return "", m.unreachable(errors.Unwrap(err))
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1)); err != nil {
		return "", m.unreachable(err)
	}
	var reply struct{ Choices []struct{ Message message } }
	switch {
	case response.StatusCode/100 == 3:
		return "", fmt.Errorf("%s answered with a redirect, which is never followed; "+
			"name the final address with --endpoint", m.url.Host)
	case response.StatusCode == http.StatusBadRequest && !m.needsSchema &&
		bytes.Contains(body, []byte("response_format")):
		m.needsSchema = true
		return m.ask(ctx, system, user, schema)
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("%s answered %d %q; check --model, --endpoint and the key",
			m.url.Host, response.StatusCode, m.quote(string(body)))
	case len(body) > maxReplyBytes:
		return "", fmt.Errorf("%s answered with over a megabyte; check --endpoint", m.url.Host)
	case json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0:
		return "", fmt.Errorf("%s answered %q, which is not a chat completion; check --endpoint",
			m.url.Host, m.quote(string(body)))
	case len(m.key) >= minSecretLength && strings.Contains(reply.Choices[0].Message.Content, m.key):
		return "", fmt.Errorf("%s answered with the key itself; nothing was saved", m.url.Host)
	}
	return reply.Choices[0].Message.Content, nil
}

func (m *Model) unreachable(err error) error {
	return fmt.Errorf("no answer from %s: %s; check that the server runs, and --endpoint and %s",
		m.url.Host, m.quote(err.Error()), m.TimeoutFlag)
}

// quote shortens what a server said, and takes the key out of it.
func (m *Model) quote(said string) string {
	if m.key != "" {
		said = strings.ReplaceAll(said, m.key, "[key]")
	}
	said = strings.Join(strings.Fields(said), " ")
	if len(said) > maxQuoted {
		return strings.ToValidUTF8(said[:maxQuoted], "") + "..."
	}
	return said
}
