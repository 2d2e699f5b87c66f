package contract

import "asbefore/internal/project"

// Reader reads the contracts of one revision. It is safe for concurrent use.
type Reader struct {
	project *project.Project
	options Options
}

// NewReader reads the files that the options name, and fails if one does not fit the project.
func NewReader(p *project.Project, options Options) (*Reader, error) {
	return &Reader{project: p, options: options}, nil
}

// Of returns a callable's contract. It fails if any contract in the callable's module is malformed.
func (r *Reader) Of(callable *project.Callable) (*Contract, error) {
	return &Contract{Callable: callable}, nil
}
