package reports

import (
	"regexp"
	"strings"
)

// This file is the only way for a report's text into Markdown. Backslash escapes would not do: GitHub and
// GitLab look for mentions, references and links in the rendered text, everywhere but in code.

// longText is how many characters of a name or a phrase are shown.
const longText = 300

var (
	// plainWord means nothing to Markdown or to a host, unless it is also a possible commit hash.
	plainWord  = regexp.MustCompile(`^\(?(\pL+(['’-]\pL+)*|\d{1,6})\)?[,;:.]?$`)
	commitHash = regexp.MustCompile(`[[:xdigit:]]{7}`)
	listNumber = regexp.MustCompile(`^\d+[.)]$`)
	quotedCode = regexp.MustCompile("^`([^`]+)`$")
	backticks  = regexp.MustCompile("`+")
	shellWord  = regexp.MustCompile(`^[\w./:][\w./:-]*$`)
)

// prose keeps ordinary words as they are, and sets each run of other words as code. A run goes on until the
// brackets and backticks that it opens are closed:
//
//	calls os.system(a, b) for @me  →  calls `os.system(a, b)` for `@me`
func prose(text string) string {
	var parts, run []string
	flush := func() {
		if run == nil {
			return
		}
		whole := strings.Join(run, " ")
		code := strings.TrimRight(whole, ",;")
		parts = append(parts, codeSpan(quotedCode.ReplaceAllString(code, "$1"))+whole[len(code):])
		run = nil
	}
	depth, ticks := 0, 0
	for word := range strings.SplitSeq(strings.TrimSpace(Line(clip(text, longText))), " ") {
		enclosed := depth > 0 || ticks%2 == 1
		ordinary := plainWord.MatchString(word) && !commitHash.MatchString(word)
		startsList := parts == nil && listNumber.MatchString(word)
		if ordinary && !enclosed && !startsList {
			flush()
			parts = append(parts, word)
			depth = 0
			continue
		}
		run = append(run, word)
		ticks += strings.Count(word, "`")
		depth += strings.Count(word, "(") + strings.Count(word, "[")
		depth -= strings.Count(word, ")") + strings.Count(word, "]")
	}
	flush()
	return strings.Join(parts, " ")
}

// codeSpan sets text as code within a line.
func codeSpan(text string) string {
	text = withoutCommands(Line(clip(text, longText)), false)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	ticks := longerTicks(text, 1)
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// codeBlock sets lines as a block of code.
func codeBlock(language, text string) string {
	text = withoutCommands(block(strings.TrimRight(text, "\n")), true)
	ticks := longerTicks(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks
}

func longerTicks(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// fold hides blocks behind a title, which must be our own words.
func fold(title, blocks string) string {
	return "<details><summary>" + title + "</summary>\n\n" + blocks + "\n\n</details>"
}

func clip(text string, characters int) string {
	for i := range text {
		if characters <= 0 {
			return text[:i] + "…"
		}
		characters--
	}
	return text
}

func shellQuote(word string) string {
	if shellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
