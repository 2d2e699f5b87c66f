package project

import "slices"

// This file says where an instance keeps an attribute: in its dict or in a slot, with perhaps a default in its class.

// InstanceHolds reports whether reading or writing an attribute of an instance meets no descriptor but a slot. If the
// instance lacks the attribute, a read gives the fallback, or raises if that is nil. It says nothing of hooks.
func (c *Class) InstanceHolds(name string) (fallback *Const, holds bool) {
	c.Module.Project.mu.Lock()
	defer c.Module.Project.mu.Unlock()
	return c.instanceHolds(name)
}

func (c *Class) instanceHolds(name string) (fallback *Const, holds bool) {
	found, sure := c.lookup(name)
	if constant, ok := found.(Const); ok && sure {
		return &constant, true
	}
	if sure || c.Kind == OpaqueClass {
		return nil, sure && found == nil
	}
	hasFactory := func(f Field) bool { return f.Name == name && f.Factory != "" }
	for i, entry := range c.order { // only the first class that has the name decides
		class, ok := entry.(*Class)
		switch {
		case !ok || len(class.patches(name)) > 0:
			return nil, false
		case class.slots[name]:
			return nil, true
		case class.generated[name] && slices.ContainsFunc(class.Fields, hasFactory):
			return nil, !slices.ContainsFunc(c.order[i+1:], func(base Value) bool {
				return !IsExternal(base, "builtins.object", "typing.Generic")
			})
		case class.generated[name] || class.body.vars[name] != nil:
			return nil, false
		}
	}
	return nil, false
}

// HasRoomFor reports whether an instance has a slot for an attribute, or surely has a dict.
func (c *Class) HasRoomFor(name string) bool {
	return locked(c.Module.Project, func() bool {
		hasDict := true
		for _, entry := range c.order {
			if class, ok := entry.(*Class); ok {
				if class.slots[name] {
					return true
				}
				slots, sure := class.lookup("__slots__")
				hasDict = hasDict && sure && slots == nil && class.slots == nil
			}
		}
		return hasDict && c.order != nil
	})
}
