package reports

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"sync/atomic"
	"testing"

	"asbefore/internal/result"
)

// browser is Chromium, behind ChromeDriver.
type browser struct {
	t       *testing.T
	session string
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	driver := exec.Command("chromedriver", "--port=0")
	out, err := driver.StdoutPipe()
	if err == nil {
		err = driver.Start()
	}
	if err != nil {
		t.Fatalf("%v; run scripts/install-deps test", err)
	}
	t.Cleanup(func() { _ = driver.Process.Kill(); _ = driver.Wait() })
	b, started := &browser{t: t}, regexp.MustCompile(`successfully on port (\d+)`)
	for lines := bufio.NewScanner(out); b.session == "" && lines.Scan(); {
		if match := started.FindStringSubmatch(lines.Text()); match != nil {
			b.session = "http://127.0.0.1:" + match[1] + "/session"
		}
	}
	flags := []string{
		"--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
		"--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	created := b.send(http.MethodPost, "", object{
		"capabilities": object{"alwaysMatch": object{"goog:chromeOptions": object{"args": flags}}},
	})
	b.session += "/" + created.(object)["sessionId"].(string)
	t.Cleanup(func() { b.send(http.MethodDelete, "", object{}) })
	return b
}

type object = map[string]any

func (b *browser) send(method, path string, body object) any {
	b.t.Helper()
	encoded, _ := json.Marshal(body)
	request, _ := http.NewRequest(method, b.session+path, bytes.NewReader(encoded))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct{ Value any }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		b.t.Fatalf("%s: %v %v", path, err, reply.Value)
	}
	return reply.Value
}

// open shows a report, and returns a count of the requests that its server gets.
func (b *browser) open(report *result.Report) *atomic.Int32 {
	b.t.Helper()
	var page bytes.Buffer
	if err := HTML(&page, report, Style{}); err != nil {
		b.t.Fatal(err)
	}
	return b.show(page.Bytes())
}

func (b *browser) show(page []byte) *atomic.Int32 {
	b.t.Helper()
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.Copy(w, bytes.NewReader(page))
	}))
	b.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	b.send(http.MethodPost, "/url", object{"url": server.URL})
	return requests
}

// WebDriver's names for keys.
const enter, tab, down = "\ue007", "\ue004", "\ue015"

func (b *browser) press(keys string) {
	b.t.Helper()
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)},
			object{"type": "keyUp", "value": string(key)})
	}
	b.send(http.MethodPost, "/actions", object{
		"actions": []object{{"type": "key", "id": "keyboard", "actions": actions}},
	})
}

func (b *browser) command(name string, params object) {
	b.t.Helper()
	b.send(http.MethodPost, "/goog/cdp/execute", object{"cmd": name, "params": params})
}

// expect checks a JavaScript expression, as text.
func (b *browser) expect(expression, want string) {
	b.t.Helper()
	script := "const $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)]; " +
		"return Promise.resolve(" + expression + ").then(String)"
	if got := b.send(http.MethodPost, "/execute/sync", object{"script": script, "args": []any{}}); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}
