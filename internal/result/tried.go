package result

// Tried is a snippet from outside, and what became of it.
type Tried struct {
	// From says who gave it: FILE:LINE, or "model".
	From string `json:"from"`
	Code string `json:"code"`
	Fate Fate   `json:"fate"`
	// Edit is the one, as PATH::NAME, on which it met that fate.
	Edit   string `json:"edit,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Old and New are what the two versions show, if they differ.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// Fate is what became of a snippet.
type Fate string

// The fates.
const (
	FateDiffers     Fate = "differs"
	FateUnconfirmed Fate = "unconfirmed" // it differed once, and not in every fresh process
	FateAgrees      Fate = "agrees"
	FateUnparsed    Fate = "does-not-parse"
	FateOutside     Fate = "outside-domain"
	FateMisses      Fate = "no-edit-ran"
	FateNotRun      Fate = "not-run" // or not to its end
)

// Fates lists them, the most telling first.
var Fates = []Fate{FateDiffers, FateUnconfirmed, FateAgrees, FateUnparsed, FateOutside, FateNotRun, FateMisses}

var fateWords = map[Fate]string{
	FateDiffers: "differs", FateUnconfirmed: "does not repeat", FateAgrees: "agrees", FateUnparsed: "does not parse",
	FateOutside: "outside the domain", FateNotRun: "not run", FateMisses: "never ran an edit",
}

// Words names a fate for people.
func (f Fate) Words() string { return fateWords[f] }

// Summary gives the fate in words, with its detail.
func (t *Tried) Summary() string {
	if t.Detail == "" {
		return t.Fate.Words()
	}
	return t.Fate.Words() + " (" + t.Detail + ")"
}
