package reports

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
)

//go:embed page
var pageFiles embed.FS

// writePage fills in page/NAME.html, which may use the parts in page/shared.html. It adds to the data the page's
// CSS and its script, with the hash by which the Content-Security-Policy allows that script.
func writePage(w io.Writer, name string, funcs template.FuncMap, data map[string]any) error {
	page, err := template.New(name+".html").Funcs(template.FuncMap{
		"line": Line, "text": block, "kind": kindOf, "python": highlight,
		"open": openWitnesses, "folded": foldedExamples, "moreExamples": moreExamples, "whyMeant": whyMeant,
		"fromUpgrades": fromUpgrades, "testCommand": testCommand, "testSource": testSource, "path": pathLines,
		"percent": func(n, of int) float64 { return float64(1000*n/of) / 10 },
	}).Funcs(funcs).ParseFS(pageFiles, "page/"+name+".html", "page/shared.html")
	asset := func(file string) []byte {
		content, unread := pageFiles.ReadFile("page/" + file)
		err = errors.Join(err, unread)
		return content
	}
	script, style := asset(name+".js"), asset("report.css")
	if name != "report" {
		style = append(style, asset(name+".css")...)
	}
	if err != nil {
		return err
	}
	hash := sha256.Sum256(script)
	data["Style"] = template.CSS(style)
	data["Script"] = template.JS(script)
	data["ScriptHash"] = base64.StdEncoding.EncodeToString(hash[:])
	return page.Execute(w, data)
}
