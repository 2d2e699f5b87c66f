package witness

import (
	"maps"
	"slices"
	"strings"

	"asbefore/internal/python/pyval"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// write returns the snippet that shows one fact of a difference. Plain keeps only the variables that it must.
func (s *Search) write(d difference, f fact, plain bool) string {
	p := s.print(d.Case, func(variable string) bool { return !plain || mentions(f.view, variable) })
	return finish(p, d, f)
}

// finish adds a case's call to its set-up, and ends the snippet in an expression that shows the fact.
func finish(p *snippet.Program, d difference, f fact) string {
	if d.old.Folder || d.new.Folder {
		p.Setup = slices.Insert(p.Setup, 0, p.Name("os:")+".chdir("+p.Name("tempfile:")+".mkdtemp())")
	}
	act := slices.Clone(p.Action)
	switch uses := strings.Count(f.view, "$result"); {
	case f.channel == worker.Stdout:
		return p.Text(append(act, p.Value)...)
	case uses == 1 && f.channel != worker.Shared:
		value := p.Value
		if strings.Contains(f.view, "$result.") || strings.Contains(f.view, "$result[") {
			value = snippet.Enclosed(value)
		}
		return p.Text(append(act, strings.Replace(f.view, "$result", value, 1))...)
	case uses > 0:
		result := p.Fresh("result")
		return p.Text(append(act, result+" = "+p.Value, strings.ReplaceAll(f.view, "$result", result))...)
	case p.Value != "None":
		act = append(act, p.Value)
	}
	if d.old.Status == worker.Returned {
		return recording(p, f, act)
	}
	class := "Exception"
	if d.old.Error == "SystemExit" {
		class = d.old.Error
	}
	act = []string{"try:", snippet.Indent(act...)}
	if f.channel != worker.ErrorValue && f.channel != worker.ErrorBases && !strings.Contains(f.view, "$error") {
		return recording(p, f, append(act, "except "+class+":", snippet.Indent("pass")))
	}
	caught, kept := p.Fresh("error"), p.Fresh("raised")
	view := strings.ReplaceAll(f.view, "$error", kept)
	if f.channel == worker.ErrorBases {
		view = "[base.__name__ for base in type(" + kept + ").__mro__]"
	}
	return p.Text(append(act, "except "+class+" as "+caught+":", snippet.Indent(kept+" = "+caught), view)...)
}

// recording runs the action under whatever records the fact's channel, and ends in the record.
func recording(p *snippet.Program, f fact, act []string) string {
	switch f.channel {
	case worker.Stderr:
		stderr := p.Fresh("stderr")
		with := "with " + p.Name("contextlib:") + ".redirect_stderr(" + p.Name("io:StringIO") + "()) as " + stderr + ":"
		return p.Text(with, snippet.Indent(act...), stderr+".getvalue()")
	case worker.Log:
		logging, log := p.Name("logging:"), p.Fresh("log")
		start := []string{
			log + " = " + p.Name("io:StringIO") + "()",
			logging + ".basicConfig(stream=" + log + ", level=" + logging + ".DEBUG, force=True)",
		}
		return p.Text(slices.Concat(start, act, []string{log + ".getvalue()"})...)
	case worker.Warning, worker.WarningFrame:
		warnings, caught := p.Name("warnings:"), p.Fresh("caught")
		shown := "(w.category.__name__, str(w.message))"
		if f.channel == worker.WarningFrame {
			shown = "w.filename.endswith(" + pyval.Quote(f.view) + ")"
		}
		return p.Text("with "+warnings+".catch_warnings(record=True) as "+caught+":",
			snippet.Indent(append([]string{warnings + ".simplefilter('always')"}, act...)...),
			"["+shown+" for w in "+caught+"]")
	case worker.Files:
		paths := "sorted(" + p.Name("pathlib:Path") + "().rglob('*'))"
		listing := "{str(p): p.is_file() and p.read_bytes() for p in " + paths + "}"
		return p.Text(append(act, listing)...)
	case worker.Environ:
		return p.Text(append(act, p.Name("os:")+".environ.get("+f.view+")")...)
	}
	return p.Text(append(act, f.view)...)
}

// snippets returns ways to show a difference, the most readable first.
func (s *Search) snippets(d difference) (all []string) {
	var facts []fact
	for _, f := range d.facts {
		if f.channel == worker.WarningFrame {
			f.view = s.targets[oldSide].Path[strings.LastIndexByte(s.targets[oldSide].Path, '/')+1:]
		}
		if len(facts) < 3 && !slices.ContainsFunc(facts, func(other fact) bool { return other.view == f.view }) {
			facts = append(facts, f)
		}
	}
	if first := facts[0]; first.view == "$result" { // its repr may not repeat, or may hide its class
		first.view = classView
		facts = append(facts, first)
	}
	for _, f := range facts {
		for _, plain := range []bool{true, false} {
			if code := s.write(d, f, plain); !slices.Contains(all, code) {
				all = append(all, code)
			}
		}
	}
	return all
}

// worthObserving reports whether private state that both versions have was left unequal.
func (s *Search) worthObserving(d difference) bool {
	return !d.facts[0].oneSide && d.facts[0].view != "" && s.attempts["observers"] < mostAttempts
}

// observers returns snippets that observe, by a public call, the object whose private state differs. Each comes with
// a control that makes the same call without the action, or "" where the action made the object.
func (s *Search) observers(d difference) (codes, controls []string) {
	holder := d.facts[0].view
	object := snippet.Source("_")
	object.Text = holder
	var observations []*snippet.Node
	if s.inBoth(holder) { // a private global, which other functions read
		for _, reader := range append([]*snippet.Signature{s.gen.Target}, s.gen.Setters...) {
			observations = append(observations, s.gen.Using(reader, nil, d.Case), s.gen.Using(reader, nil, d.Case))
		}
	} else {
		observations = s.observationsOf(object, d)
	}
	for _, observation := range observations {
		p := s.print(d.Case, everything)
		view := p.Expression(observation)
		control := ""
		if !strings.Contains(view, "$") {
			control = p.Text(view)
		}
		code := finish(p, d, fact{channel: worker.State, view: view})
		if !slices.Contains(codes, code) && len(codes) < 30 {
			codes, controls = append(codes, code), append(controls, control)
		}
	}
	return codes, controls
}

func (s *Search) observationsOf(object *snippet.Node, d difference) (observations []*snippet.Node) {
	class := d.old.Before[worker.FactKey{Channel: worker.State, View: object.Text}] +
		d.old.Facts[worker.FactKey{Channel: worker.Value, View: object.Text}]
	for _, name := range slices.Sorted(maps.Keys(s.gen.Classes)) {
		if !strings.HasSuffix(name, ":"+word.FindString(class)) {
			continue
		}
		for _, method := range s.gen.Classes[name].Methods {
			if method.Style == snippet.Setter {
				method = &snippet.Signature{Attribute: method.Attribute, Style: snippet.Getter}
			}
			for range 1 + min(len(method.Params), 2) {
				observations = append(observations, s.gen.Using(method, object, d.Case))
			}
		}
	}
	slices.SortStableFunc(observations, func(a, b *snippet.Node) int { return len(a.Kids) - len(b.Kids) })
	observations = observations[:min(len(observations), 26)]
	for _, function := range []string{"str", "repr", "len", "list"} {
		observations = append(observations, snippet.Source(function+"($)", object))
	}
	return observations
}
