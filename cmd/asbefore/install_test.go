package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheGitLabTemplateBuildsTheRevisionThatTheUserNames(t *testing.T) {
	jobs := readYAML[map[string]struct {
		Variables map[string]string
		Before    []string `yaml:"before_script"`
	}](t, "examples/workflows/gitlab/asbefore.gitlab-ci.yml")
	for name, job := range jobs {
		if job.Variables["ASBEFORE_URL"]+job.Variables["ASBEFORE_REF"] != "" {
			t.Errorf("the variables of %s would override those of .gitlab-ci.yml", name)
		}
	}
	origin := newRepository(t)
	commit := origin.commit("version", "by commit")
	origin.commit("version", "by tag")
	origin.git("tag", "-a", "-m", "One", "v1")
	origin.commit("version", "by branch")
	// In place of the build, show what would be built.
	script := "go() { cat \"$3/version\"; }\n" + strings.Join(jobs[".asbefore"].Before, "\n")
	wants := map[string]string{commit: "by commit", "v1": "by tag", "main": "by branch", "": "REF: set it"}
	for ref, want := range wants {
		cmd := exec.Command("bash", "-ec", script)
		cmd.Env = append(os.Environ(), "ASBEFORE_URL=file://"+origin.dir, "ASBEFORE_REF="+ref, "TMPDIR="+t.TempDir())
		if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), want) || (err != nil) != (ref == "") {
			t.Errorf("with %q: %v: %s", ref, err, out)
		}
	}
}

// What `apt-cache policy dafny` prints on Debian 12. On Debian 13 it prints nothing.
const dafnyOnDebian12 = `dafny:
  Installed: 2.3.0+dfsg-0.1
  Candidate: 2.3.0+dfsg-0.1
  Version table:
`

func TestDafnyIsInstalledOnlyWhereThereIsAPackage(t *testing.T) {
	for _, c := range []struct{ policy, present, want string }{
		{dafnyOnDebian12, "", "update -qq\ninstall -y -qq z3 dafny\n"},
		{"", "", "update -qq\ninstall -y -qq z3\n"},
		{dafnyOnDebian12, "z3", ""},
	} {
		bin := t.TempDir()
		programs := map[string]string{
			"apt-get": `echo "$@"`, "apt-cache": `printf %s "$POLICY"`,
			"sudo": `exec "$@"`, "env": `exec /usr/bin/env "$@"`,
		}
		for name := range strings.FieldsSeq("git make python3 bwrap ps uname " + c.present) {
			programs[name] = ""
		}
		for name, body := range programs {
			if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		cmd := exec.Command("bash", "../../scripts/install-deps")
		cmd.Env = []string{"PATH=" + bin, "POLICY=" + c.policy}
		if out, err := cmd.Output(); err != nil || string(out) != c.want {
			t.Errorf("%+v: apt-get was given %q, %v", c, out, err)
		}
	}
}
