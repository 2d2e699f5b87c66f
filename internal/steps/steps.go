// Package steps defines what a step is, for the prover and for the runs that count them.
//
// A step is a round of a loop or a comprehension, a call of one of the project's functions, or an item that a builtin
// may pass over. This package has the prices of the builtin functions and methods. docs/cost.md lists the operators'.
package steps

import (
	"fmt"
	"strings"
)

// Price says whose items a call passes over: "0" is its first operand, which for a method is the receiver, "1" its
// second and "r" its result. A "?" means that it may get by with fewer. A call that is free has none of these.
type Price string

// Operands returns the positions of the operands that count.
func (p Price) Operands() (positions []int) {
	for _, mark := range p {
		if mark == '0' || mark == '1' {
			positions = append(positions, int(mark-'0'))
		}
	}
	return positions
}

// CountsResult reports whether the result's items count.
func (p Price) CountsResult() bool { return strings.Contains(string(p), "r") }

// Prices are by the name of a function, or by CLASS.METHOD. A name that ends in /N is for a call of N operands.
var Prices = byName(map[Price]string{
	"": `len abs bool round ord chr divmod pow isinstance callable range enumerate zip reversed iter/1 next super
		math.{sqrt,isqrt,floor,ceil,trunc,gcd,lcm,exp,log,log2,log10,sin,cos,fabs,isnan,isinf,isfinite} int.bit_length
		list.{append,pop/1} dict.{get,setdefault,pop,keys,values,items} set.{add,discard,remove}
		deque.{append,appendleft,pop,popleft} collections.defaultdict/1`,
	"0": `sum min max sorted list tuple set frozenset dict int float str math.prod collections.Counter
		list.{copy,count,remove,reverse,sort,clear} tuple.count dict.{copy,clear} set.{copy,clear}
		str.{lower,upper,split,splitlines,count,partition,rpartition,encode} bytes.decode`,
	"0?": `any all list.{index,pop/2,insert} tuple.index
		str.{find,rfind,index,strip,lstrip,rstrip,isdigit,isalpha,isalnum,isspace,islower,isupper}`,
	"1":  `list.extend dict.update set.update/2 set.issuperset`,
	"1?": `str.{startswith,endswith}`,
	"1r": `str.join bytes.join`,
	"0r": `str.replace`,
})

func byName(lists map[Price]string) map[string]Price {
	prices := map[string]Price{}
	for price, list := range lists {
		for word := range strings.FieldsSeq(list) {
			prefix, members, _ := strings.Cut(strings.TrimSuffix(word, "}"), "{")
			for member := range strings.SplitSeq(members, ",") {
				prices[prefix+member] = price
			}
		}
	}
	return prices
}

// Of returns the price of a call with so many positional operands, if that is known.
func Of(name string, operands int) (price Price, known bool) {
	if price, known = Prices[fmt.Sprint(name, "/", operands)]; !known {
		price, known = Prices[name]
	}
	return price, known
}
