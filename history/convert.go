package history

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// conversion is what git itself does to a file between the repository and the disk.
type conversion struct {
	text     bool // its line ends are stored as LF
	guess    bool // but only if it looks like text
	crlf     bool // and are checked out as CRLF
	ident    bool
	encoding string
}

func conversionOf(attributes map[string]string, settings config) conversion {
	c := conversion{ident: attributes["ident"] == set}
	switch name := strings.ToUpper(attributes["working-tree-encoding"]); name {
	case strings.ToUpper(set), strings.ToUpper(unset), "UTF-8", "UTF8":
	default:
		c.encoding = name
	}
	text, eol := cmp.Or(attributes["text"], attributes["crlf"]), attributes["eol"]
	autoCRLF := settings.isOn("core.autocrlf", false)
	autoInput := strings.EqualFold(settings.get("core.autocrlf"), "input")
	switch {
	case text == unset:
	case eol == "lf" || eol == "crlf":
		c.text, c.guess, c.crlf = true, text == "auto", eol == "crlf"
	case text == "input":
		c.text = true
	case text == set || text == "auto":
		c.text, c.guess = true, text == "auto"
		c.crlf = autoCRLF || !autoInput && strings.EqualFold(settings.get("core.eol"), "crlf")
	case autoCRLF || autoInput:
		c.text, c.guess, c.crlf = true, true, autoCRLF
	}
	return c
}

// changesCheckout reports whether a checkout may hold other bytes than the repository does.
func (c conversion) changesCheckout() bool { return c.crlf || c.ident || c.encoding != "" }

// iconvNames are the encodings that git or iconv name, or write, otherwise than IANA does.
var iconvNames = map[string]encoding.Encoding{
	"UTF-16":       unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"UTF-16LE-BOM": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE-BOM": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"UTF-32":       utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"UTF-32LE":     utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
	"UTF-32BE":     utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	"SHIFT-JIS":    japanese.ShiftJIS,
	"CP1251":       charmap.Windows1251,
	"CP1252":       charmap.Windows1252,
}

// codec returns nil if there is no encoding, or it is not known.
func (c conversion) codec() encoding.Encoding {
	if known := iconvNames[c.encoding]; known != nil || c.encoding == "" {
		return known
	}
	known, _ := ianaindex.IANA.Encoding(c.encoding)
	return known
}

var (
	lf, crlf = []byte("\n"), []byte("\r\n")
	// A checkout leaves alone an Id with spaces in it, which another version control system wrote.
	storedIdent   = regexp.MustCompile(`\$Id(: ?[^$\n ]* ?)?\$`)
	expandedIdent = regexp.MustCompile(`\$Id:[^$\n]*\$`)
)

// checkedOut returns what a checkout writes for some stored content.
func (c conversion) checkedOut(content []byte) []byte {
	if c.ident {
		content = storedIdent.ReplaceAllLiteral(content, []byte("$Id: "+blobHash(content).String()+" $"))
	}
	if c.crlf && (!c.guess || !bytes.Contains(content, crlf) && !looksBinary(content)) {
		content = bytes.ReplaceAll(bytes.ReplaceAll(content, crlf, lf), lf, crlf)
	}
	if codec := c.codec(); codec != nil && len(content) > 0 {
		// Git too writes what it cannot encode as it is.
		if encoded, err := codec.NewEncoder().Bytes(content); err == nil {
			content = encoded
		}
	}
	return content
}

// stored returns what `git add` stores for some content on disk, given what it has stored so far.
func (c conversion) stored(content, staged []byte) []byte {
	if codec := c.codec(); codec != nil {
		if decoded, err := codec.NewDecoder().Bytes(content); err == nil {
			content = decoded
		}
	}
	if c.text && bytes.Contains(content, crlf) {
		// With text=auto, git leaves alone a file that was committed with CRLF.
		if !c.guess || !looksBinary(content) && !bytes.Contains(staged, crlf) {
			content = bytes.ReplaceAll(content, crlf, lf)
		}
	}
	if c.ident {
		content = expandedIdent.ReplaceAllLiteral(content, []byte("$Id$"))
	}
	return content
}

// looksBinary is git's test: a NUL, a CR by itself, or more than one control character to 128 others.
func looksBinary(content []byte) bool {
	printable, control := 0, 0
	for i, c := range bytes.TrimSuffix(content, []byte{0x1a}) {
		switch {
		case c == 0 || c == '\r' && !bytes.HasPrefix(content[i:], crlf):
			return true
		case c == '\r' || c == '\n':
		case c == 0x7f || c < ' ' && !strings.ContainsRune("\b\t\x1b\f", rune(c)):
			control++
		default:
			printable++
		}
	}
	return printable/128 < control
}
