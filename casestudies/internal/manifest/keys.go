package manifest

// key is one that a [[repository]] table may have.
type key struct {
	wants  string
	set    func(d *draft, value any) error
	shared bool     // it may also stand in [defaults]
	needs  []string // one of these must stand beside it
}

var (
	withURL     = []string{"url"}
	withPackage = []string{"package"}
)

const (
	wantsGlob     = `a pattern, such as "v1.*"`
	wantsCount    = "a whole number above zero"
	wantsTime     = `a time above zero, such as "30s" or "5m"`
	wantsFlag     = "true or false"
	wantsOverlays = "a list of files, from the manifest's folder"
)

var keys = map[string]key{
	"name": {
		wants: "the text that reports show",
		set:   func(d *draft, v any) error { return into(&d.Name, text, v) },
	},
	"url": {
		wants: "the URL or the path of a git repository",
		set:   func(d *draft, v any) error { return into(&d.Source.URL, d.location, v) },
	},
	"package": {
		wants: `the name of a released package, such as "Django"`,
		set:   func(d *draft, v any) error { return into(&d.Source.Package, packageName, v) },
	},
	"folder": {
		wants: "the folder that holds what the pairs name",
		set:   func(d *draft, v any) error { return into(&d.Source.Folder, d.path, v) },
	},

	"platform": {
		wants: `a wheel's platform, such as "macosx_14_0_arm64"`,
		needs: withPackage,
		set:   func(d *draft, v any) error { return into(&d.Source.Platform, word, v) },
	},
	"unpack": {
		wants: `a list of patterns, such as ["torch/**/*.py"]`,
		needs: withPackage,
		set:   func(d *draft, v any) error { return into(&d.Options.Unpack, listOf(deepGlob), v) },
	},
	"sdists": {
		wants: wantsFlag,
		needs: withPackage,
		set:   func(d *draft, v any) error { return into(&d.Source.Sdists, flag, v) },
	},

	"pairs": {
		wants: `a list of pairs, such as [["1.0", "1.1"]]`,
		set:   func(d *draft, v any) error { return into(&d.Series.Pairs, some(listOf(pair)), v) },
	},
	"tags": {
		wants: wantsGlob,
		needs: withURL,
		set:   func(d *draft, v any) error { return into(&d.Series.Versions, glob, v) },
	},
	"releases": {
		wants: wantsGlob,
		needs: withPackage,
		set:   func(d *draft, v any) error { return into(&d.Series.Versions, glob, v) },
	},
	"except": {
		wants: `a list of patterns, such as ["*rc*"]`,
		needs: []string{"tags", "releases"},
		set:   func(d *draft, v any) error { return into(&d.Series.Except, listOf(glob), v) },
	},
	"last": {
		wants: wantsCount,
		needs: []string{"tags", "releases"},
		set:   func(d *draft, v any) error { return into(&d.Series.Last, count, v) },
	},
	"commits": {
		wants: wantsCount,
		needs: withURL,
		set:   func(d *draft, v any) error { return into(&d.Series.Commits, count, v) },
	},
	"message": {
		wants: `a regular expression, such as "(?i)refactor"`,
		needs: withURL,
		set:   func(d *draft, v any) error { return into(&d.Series.Message, pattern, v) },
	},
	"branch": {
		wants: "a branch, or any other revision",
		needs: []string{"commits", "message"},
		set:   func(d *draft, v any) error { return into(&d.Series.Branch, word, v) },
	},

	"select": {
		wants:  `a list of selectors, such as ["src/shop/cart.py::total"]`,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.Select, listOf(word), v) },
	},
	"assume": {
		wants:  `a list of Python expressions, such as ["n >= 0"]`,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.Assume, listOf(text), v) },
	},
	"python": {
		wants:  "the name or the path of an interpreter",
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.Python, d.program, v) },
	},

	"requirements": {
		wants:  `a list of requirements, such as ["click==8.1.*"]`,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.Requirements, listOf(word), v) },
	},
	"requirements-file": {
		wants: "a path within the repository",
		needs: withURL,
		set:   func(d *draft, v any) error { return into(&d.Options.RequirementsFile, inner, v) },
	},

	"overlays": {
		wants:  wantsOverlays,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.overlays[0], listOf(d.overlay("--overlay")), v) },
	},
	"old-overlays": {
		wants:  wantsOverlays,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.overlays[1], listOf(d.overlay("--old-overlay")), v) },
	},
	"new-overlays": {
		wants:  wantsOverlays,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.overlays[2], listOf(d.overlay("--new-overlay")), v) },
	},

	"backend": {
		wants:  `what --backend takes, such as "dafny,smt"`,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.Backend, backends, v) },
	},
	"edited-only": {
		wants:  wantsFlag,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.EditedOnly, flag, v) },
	},
	"no-exec": {
		wants:  wantsFlag,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.NoExec, flag, v) },
	},
	"no-fingerprints": {
		wants:  wantsFlag,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.NoFingerprints, flag, v) },
	},
	"timeout": {
		wants:  wantsTime,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Options.Timeout, durationText, v) },
	},
	"limit": {
		wants:  wantsTime,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.Limit, duration, v) },
	},
	"fetch-limit": {
		wants:  wantsTime,
		shared: true,
		set:    func(d *draft, v any) error { return into(&d.FetchLimit, duration, v) },
	},

	"expect": {
		wants: `a table of verdicts, such as {"cart.py::total" = "proved"}`,
		set:   func(d *draft, v any) error { return into(&d.Expect, expectations, v) },
	},
}
