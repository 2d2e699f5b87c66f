# The module itself is internal/python/wire.py, which the runner copies into this package.
from wire import Wire as Wire
from wire import from_wire as from_wire
from wire import to_wire as to_wire
