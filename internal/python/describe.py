"""Say which interpreter this is. It runs before the helper is loaded, since a cached comparison needs nothing more."""

import builtins
import json
import os
import sys

classes = {name: value for name, value in vars(builtins).items() if isinstance(value, type)}
info = {
    "version": list(sys.version_info[:3]),
    "executable": sys.executable,
    "libraryPath": os.environ.get("LD_LIBRARY_PATH", ""),
    "platform": sys.platform,
    "cacheTag": sys.implementation.cache_tag,
    "stdlib": sorted(sys.stdlib_module_names),
    "builtins": sorted({*vars(builtins), "exit", "quit", "help", "copyright", "credits", "license"}),
    "classes": {name: [base.__name__ for base in cls.__mro__] for name, cls in classes.items()},
}
print(json.dumps(info), flush=True)
