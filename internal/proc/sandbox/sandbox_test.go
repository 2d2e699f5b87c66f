package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func shell(ctx context.Context, kind Kind, policy Policy, script string) (string, error) {
	said, err := kind.Command(ctx, policy, "/bin/bash", "-c", script).CombinedOutput()
	return string(said), err
}

// TestRefusals makes each attempt without a sandbox too, which shows that it is the sandbox that refuses.
func TestRefusals(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	t.Setenv("ASBEFORE_TEST_SECRET", "secret")
	for _, kind := range []Kind{Bubblewrap, Landlock, None} {
		t.Run(string(kind), func(t *testing.T) {
			if err := kind.Probe(t.Context()); err != nil {
				t.Skipf("not available here: %v", err)
			}
			readable := Mount{Path: t.TempDir(), At: "/in"}
			writable := Mount{Path: t.TempDir(), Writable: true}
			other := t.TempDir()
			for _, folder := range []string{readable.Path, other} {
				if err := os.WriteFile(filepath.Join(folder, "file"), []byte("text"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			policy := Policy{Mounts: []Mount{readable, writable}, Env: []string{"GIVEN=yes"}}
			for script, allowed := range map[string]bool{
				"cat " + kind.Path(readable) + "/file":     true,
				"echo > " + writable.Path + "/new":         true,
				`test "$GIVEN" = yes`:                      true,
				`test -n "$ASBEFORE_TEST_SECRET"`:          false,
				"cat " + other + "/file":                   kind == None,
				"echo > " + other + "/new":                 kind == None,
				"echo >> " + kind.Path(readable) + "/file": kind == None,
				fmt.Sprintf("echo > /dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port): kind == None,
			} {
				if said, err := shell(t.Context(), kind, policy, script); (err == nil) != allowed {
					t.Errorf("%s: allowed should be %v: %v %s", script, allowed, err, said)
				}
			}
		})
	}
}

func TestCancellingEndsChildrenToo(t *testing.T) {
	for _, kind := range []Kind{Bubblewrap, Landlock, None} {
		if kind.Probe(t.Context()) != nil {
			continue
		}
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		started := time.Now()
		// The output's pipe stays open, and this waits, for as long as any child lives.
		_, err := shell(ctx, kind, Policy{}, "sleep 60 & sleep 60")
		cancel()
		if err == nil || time.Since(started) > 30*time.Second {
			t.Errorf("%s: %v after %v", kind, err, time.Since(started))
		}
	}
}

func TestASandboxThatIsInstalledAndCannotStartIsPassedOver(t *testing.T) {
	folder := t.TempDir()
	const script = "#!/bin/sh\necho no uid map >&2; exit 1\n"
	if err := os.WriteFile(filepath.Join(folder, "bwrap"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder)
	if _, err := exec.LookPath("bwrap"); err != nil {
		t.Fatal(err)
	}
	kind, problems := Detect(t.Context())
	if kind == Bubblewrap || !strings.Contains(problems[0], "no uid map") || kind.Gaps() == "" ||
		strings.Contains(kind.Gaps(), "install") {
		t.Errorf("%s, %q, %q", kind, problems, kind.Gaps())
	}
}

func TestRootCannotChangeTheMachinesDevices(t *testing.T) {
	if os.Geteuid() != 0 || Bubblewrap.Probe(t.Context()) != nil {
		t.Skip("it needs root and bubblewrap")
	}
	const script = `echo text >/dev/null && head -c1 /dev/urandom >/dev/null &&
		while read -r _ _ _ _ at flags _; do case $at in /dev/null | /dev/urandom) echo "${flags%%,*}";; esac
		done </proc/self/mountinfo`
	if said, err := shell(t.Context(), Bubblewrap, Policy{}, script); err != nil || said != "ro\nro\n" {
		t.Errorf("got %q, %v", said, err)
	}
}
