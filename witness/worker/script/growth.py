"""Run candidates under the meter, to compare how the steps of two versions grow."""

import sys
from typing import Any

from .catalog import Catalog
from .meter import Meter
from .target import Target
from .trial import Trials

Json = dict[str, Any]


class Counts(Trials):
    def __init__(self, target: Target, prices: dict[str, str]) -> None:
        self.meter = Meter(target, prices, generous=True)
        home = sys.modules.get(target.home, target.module)
        for code, found in Catalog(target, [home]).functions.items():
            if target.is_target(code):
                self.meter.include(found.function)
        super().__init__(target)

    def run(self, item: Json, request: Json) -> Json:
        self.traced = 0
        answer = super().run(item, request)
        meter = self.meter
        # The tracer sees Python code that the meter does not, such as a library's.
        most = meter.count + meter.allowance + self.tracer.steps - self.traced
        return {key: answer.get(key) for key in ("status", "public", "error")} | {
            "steps": meter.count,
            "least": meter.sure,
            "most": min(most, sys.maxsize),
        }

    def _ready(self) -> None:
        super()._ready()
        self.meter.count = self.meter.sure = self.meter.allowance = 0
        self.traced = self.tracer.steps
