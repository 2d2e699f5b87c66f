package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestLinksLeadToAMountAndHiddenPathsStayOut(t *testing.T) {
	root := t.TempDir()
	allowed := map[string]bool{
		"real/lib/code": true, "real/lib/info/name": true, "real/lib/app/env/code": true, "real/bin/tool": true,
		"real/lib/info/token": false, "real/lib/app/key": false, "real/bin/activate": false, "private/key": false,
	}
	for name := range allowed {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte("text"), 0o600) != nil {
			t.Fatal(path)
		}
	}
	for name, target := range map[string]string{
		"alias": "real", "first": root + "/second", "second": "private/../alias/lib/../bin/tool", "loop": "loop",
		"real/lib/out": "../../private", "real/lib/app/link": "env",
	} {
		if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
	}
	allowed["first"], allowed["alias/lib/code"], allowed["alias/lib/app/link/code"] = true, true, true
	allowed["real/lib/out/key"], allowed["alias/lib/info/token"] = false, false
	policy := Policy{Hidden: []string{root + "/alias/lib/info/token", root + "/real/lib/app", root + "/absent"}}
	for _, name := range []string{"first", "alias/lib", "alias/lib/app/link", "loop", "absent"} {
		policy.Mounts = append(policy.Mounts, Mount{Path: filepath.Join(root, name)})
	}
	for _, kind := range []Kind{Bubblewrap, Landlock} {
		if kind.Probe(t.Context()) != nil {
			continue
		}
		for name, want := range allowed {
			if said, _ := shell(t.Context(), kind, policy, "cat "+filepath.Join(root, name)); (said == "text") != want {
				t.Errorf("%s: %s: readable should be %v: %s", kind, name, want, said)
			}
		}
		for _, script := range []string{"echo > " + root + "/real/lib/app/new", "ls /usr/src", "ls /usr/local/etc"} {
			if _, err := shell(t.Context(), kind, policy, script); err == nil {
				t.Errorf("%s allows %s", kind, script)
			}
		}
	}
}

func TestTheRemedyFitsTheCause(t *testing.T) {
	const appArmor = "kernel/apparmor_restrict_unprivileged_userns"
	for _, c := range []struct {
		installed            bool
		setting, value, want string
	}{
		{false, appArmor, "0", "install bubblewrap"},
		{false, appArmor, "1", "AppArmor profile"},
		{true, appArmor, "1", "AppArmor profile"},
		{true, appArmor, "0", "container"},
		{true, "kernel/unprivileged_userns_clone", "0", "unprivileged_userns_clone=1"},
		{true, "user/max_user_namespaces", "0", "max_user_namespaces="},
	} {
		got := remedy(c.installed, fstest.MapFS{c.setting: {Data: []byte(c.value + "\n")}})
		if !strings.Contains(got, c.want) || strings.Contains(got, "install") == c.installed {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
