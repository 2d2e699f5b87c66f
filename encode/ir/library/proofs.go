package library

import (
	"strings"

	"asbefore/encode/ir/term"
)

// Proof is how the text of an entry argues for its facts. It is only advice to a prover other than Dafny.
type Proof struct {
	// Decreases is the measure of its recursion, or nil.
	Decreases *term.Term
	// Revealed are the functions whose definitions it uses.
	Revealed []*Entry
	Steps    []Step
}

// Step applies a lemma, which may be the entry itself, or else makes a claim on the way.
type Step struct {
	When  *term.Term
	Lemma *Entry
	Args  []*term.Term
	Claim *term.Term
}

// Proof reads the entry's measure and, for a lemma, its body.
func (e *Entry) Proof() (proof Proof) {
	p := newParser()
	for _, param := range e.Params {
		p.vars[strings.TrimPrefix(param.Name, "any_")] = param
	}
	if _, rest, found := strings.Cut(e.Text, "\n  decreases "); found {
		line, _, _ := strings.Cut(rest, "\n")
		proof.Decreases = p.start(line).until("")
	}
	if _, body, found := strings.Cut(e.Text, "\n{\n"); found && e.Func == nil {
		p.start(body).block(term.True, &proof)
	}
	return proof
}

// block reads statements up to a closing brace.
func (p *parser) block(when *term.Term, proof *Proof) {
	for !p.take("}") {
		switch word := p.next(); word {
		case "if":
			p.block(term.And(when, p.until("{")), proof)
		case "assert":
			proof.Steps = append(proof.Steps, Step{When: when, Claim: p.until(";")})
		case "reveal":
			proof.Revealed = append(proof.Revealed, Named(p.next()))
			p.arguments()
		default:
			proof.Steps = append(proof.Steps, Step{When: when, Lemma: Named(word), Args: p.arguments()})
		}
	}
}

// arguments reads the rest of a statement that calls.
func (p *parser) arguments() []*term.Term {
	p.take("(")
	defer p.take(";")
	return p.list(")")
}
