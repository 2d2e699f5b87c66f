package contracts

import (
	"asbefore/encode"
	"asbefore/internal/analysis/classes"
)

// This file hands each use of an attribute or a global to the frames, the structures and the threads.

// enterHeap comes before any clause of the subject.
func (c *checker) enterHeap(own *activation) {
	c.own = own
	c.l.EnterPlaces()
	if len(c.subject.Inputs) > 0 && encode.IsReceiver(own.Callable, 0) {
		c.receivers = append(c.receivers, c.subject.Inputs[0].Value)
		if own.Callable.Node.Name() == "__init__" {
			c.unfinished = c.receivers
		}
	}
	for _, s := range c.structures() {
		s.enter()
		s.checkSources(own)
	}
	c.clauses++
	c.frame = c.frameOf(own)
	c.clauses--
	c.enterThreads()
}

func (c *checker) Reads(at encode.Place) {
	if c.defining != nil {
		c.defining.mayRead(at)
		return
	}
	c.access(at, nil)
	for _, s := range c.structures() {
		if c.clauses == 0 {
			s.reads(at)
		}
	}
}

func (c *checker) Writes(at encode.Place, v encode.Value, write func()) {
	c.checkWrite(at)
	for _, s := range c.structures() {
		if inner := write; classes.Overlap(s.Class, at.Class) {
			write = func() { s.writes(at, v, inner) }
		}
	}
	c.access(at, write)
}

func (c *checker) Made(instance encode.Scalar) {
	c.noteMakes()
	c.allocated = instance.Term
	for _, s := range c.structures() {
		if s.mayBeNode(instance.Type) {
			s.made(instance.Term)
		}
	}
}

// noteMakes records that the subject may make an instance, which a call of itself must know.
func (c *checker) noteMakes() {
	if !c.learnt.makes && c.recurs {
		c.l.Restart()
	}
	c.learnt.makes = true
}
