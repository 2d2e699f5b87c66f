package relational

import (
	"asbefore/internal/changes"
	"asbefore/internal/contract"
	"asbefore/internal/library"
	"asbefore/internal/product"
)

func statements(cs ...*contract.Contract) map[string]*library.Statement { return nil }

func withSidecars(proof *product.Product, cs ...*contract.Contract) *product.Product { return proof }
func (p *Prover) hasContracts(pair *changes.Pair) bool                               { return false }
