package reports

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"asbefore/internal/result"
)

const namesShown = `$$(".result").filter(r => r.checkVisibility()).map(r => r.querySelector("b").textContent)`

func TestThePageInChromium(t *testing.T) {
	b := startBrowser(t)
	step := func(name string, run func()) { t.Run(name, func(own *testing.T) { b.t = own; run(); b.t = t }) }

	step("a study", func() { studyPage(b) })

	step("by keyboard alone", func() {
		requests := b.open(sample())
		b.command("Browser.grantPermissions", object{
			"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"},
		})
		b.expect(namesShown, "drain,run,label,total,Cart.add")
		b.press(tab + enter + tab + down)
		b.expect(namesShown, "drain,run,label")
		b.press(down + down + tab + " ")
		b.expect(namesShown, "run,label,total,Cart.add")
		b.press(" /XS[-1] drain" + enter)
		b.expect(namesShown+`+ " " + $("#shown").value`, "drain 1 of 5")
		b.press(tab + enter)
		b.expect("navigator.clipboard.readText()", "from shop import drain\nxs = [0]\n(drain(xs), xs)\n")
		b.press("/ " + enter + "jjjjk" + enter)
		b.expect(`$$("[open] > summary b").map(b => b.textContent) + " " + `+
			`$(".proved.result .facts").innerText.replace(/\s+/g, " ")`,
			"drain,total Domain n: int Proved by dafny Assumes parameter annotations hold")
		b.expect(`performance.getEntriesByType("resource").length`, "0")
		if requests.Load() != 1 {
			b.t.Errorf("the page took %d requests", requests.Load())
		}
	})

	step("in both colour schemes", func() {
		for scheme, want := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(20, 23, 28)"} {
			b.command("Emulation.setEmulatedMedia", object{
				"features": []object{{"name": "prefers-color-scheme", "value": scheme}},
			})
			b.expect("getComputedStyle(document.body).backgroundColor", want)
		}
	})

	step("with markup in every text", func() {
		const markup = `"'></pre></title></script><img src=x><u>` + "\x1b\u202e"
		report := sample()
		report.Settings, report.Results[3].Allowed = []result.Setting{{}}, "meant"
		report.Release = &result.Release{
			Breakages: []result.Breakage{{}}, Additions: []string{""}, Undecided: []string{""},
		}
		poison(reflect.ValueOf(report), markup)
		b.open(report)
		b.expect(`[$$("img, u").length, $$("script").length, /[\x1b\u202e]/.test(document.documentElement.outerHTML)]`,
			"0,1,false")
		b.expect(`$(".result b").textContent`, "drain"+Line(markup))
		b.expect(`($$(".module input")[1].click(), $("#shown").value)`, "3 of 5")
	})

	step("with 5,000 results", func() {
		report := &result.Report{}
		for i := range 5000 {
			r := sample().Results[i%5]
			r.Path, r.Name = fmt.Sprintf("m%d.py", i%400), fmt.Sprintf("f%04d", i)
			report.Results = append(report.Results, r)
		}
		b.open(report)
		b.expect(`[$("#shown").value, $$(".module").length]`, "5000 of 5000,401")
		b.press("/f4999")
		b.expect(namesShown, "f4999")
	})
}

func TestASideBySideDiffPairsLinesAndSkipsTheRest(t *testing.T) {
	same := strings.Repeat("\tpass\n", 9)
	rows := sideBySide(result.Result{
		OldSource: result.Source{Line: 1, Text: "def f():\n\ta = '''if\n\t1'''\n" + same + "\tb\n"},
		NewSource: result.Source{Line: 11, Text: "def f():\n\ta = 2  # it's\n" + same + "\tb\n\tc\n"},
	})
	var got []string
	for _, r := range rows {
		got = append(got, fmt.Sprint(r.Sides[0].Number, r.Sides[1].Number, r.Skipped))
	}
	want := "1 11 0|2 12 0|3 0 0|4 13 0|5 14 0|6 15 0|0 0 4|11 20 0|12 21 0|13 22 0|0 23 0"
	if strings.Join(got, "|") != want {
		t.Errorf("got %s", strings.Join(got, "|"))
	}
	cells := fmt.Sprint(rows[2].Sides[0], rows[1].Sides[1])
	if cells != "{3 true [{string \t1'''}]} {12 true [{ \ta = } {number 2} {   } {comment # it's}]}" {
		t.Errorf("got %s", cells)
	}
}
