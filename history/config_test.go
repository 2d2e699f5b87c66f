package history

import (
	"os"
	"strings"
	"testing"
)

func TestConfigIsReadAsGitReadsIt(t *testing.T) {
	r := newRepo(t)
	r.write(files{".git/config": readText(r.in(".git/config").path) + `
[gitflow.prefix]
	feature = feature/
[Alias] a-1 = "!f() { echo \"x;#\\n\"; }; \
	f" # comment
	flag
	empty =
	spaced =  a  b " c " ; comment
[branch "we\"ird\\Name.x"]` + "\r\n\tRemote = é\r\n[1]\nx=y"})
	var got []string
	settings, err := parseConfig(readText(r.in(".git/config").path))
	r.must(err)
	for _, s := range settings {
		got = append(got, s.key+"="+s.value)
	}
	want := strings.Replace(r.git("config", "--local", "--list"), "alias.flag", "alias.flag=true", 1)
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
	r.sees("1", "3", "v1")

	r.write(files{".git/config": "[core]\n[unclosed\n"})
	refuses(t, r.path, "line 2", "v1")
}

// Git 2.56 wrote the index, with feature.manyFiles, of this repository's files and forced.log.
func TestIndexWithoutChecksum(t *testing.T) {
	recorded, err := os.ReadFile("testdata/many-files.index")
	r := newRepo(t)
	r.must(err)
	r.write(files{".git/index": string(recorded), ".git/info/exclude": "*.log", "forced.log": "f", "other.log": ""})
	holds(t, r.open("HEAD").New.FS, files{"pkg/a.py": "3", "docs/b.py": "b", "forced.log": "f"})

	recorded[len(recorded)-1] = 1
	r.write(files{".git/index": string(recorded)})
	refuses(t, r.path, "invalid checksum", "HEAD")
}
