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

// prose keeps ordinary words as they are, and sets each run of others as code, up to the end of any bracket or backtick that it opens.
func prose(text string) string {
	var parts, odd []string
	flush := func() {
		if run := strings.Join(odd, " "); odd != nil {
			code := strings.TrimRight(run, ",;")
			parts, odd = append(parts, codeSpan(quotedCode.ReplaceAllString(code, "$1"))+run[len(code):]), nil
		}
	}
	depth, ticks := 0, 0
	for word := range strings.SplitSeq(strings.TrimSpace(Line(clip(text, longText))), " ") {
		if depth <= 0 && ticks%2 == 0 && plainWord.MatchString(word) && !commitHash.MatchString(word) && (parts != nil || !listNumber.MatchString(word)) {
			flush()
			parts, depth = append(parts, word), 0
			continue
		}
		odd, ticks = append(odd, word), ticks+strings.Count(word, "`")
		depth += strings.Count(word, "(") + strings.Count(word, "[") - strings.Count(word, ")") - strings.Count(word, "]")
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
		if characters--; characters < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

func shellQuote(word string) string {
	if shellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
