"""What a job's rows depend on, which decides whether two runs may share an output folder."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from transforms.job.settings import JobSettings


@dataclass(frozen=True)
class Identity:
    """The manifest's keys of the same names. For an append, `inputs` has `after` as well."""

    inputs: dict[str, Any]
    settings: dict[str, Any]
    models: dict[str, str]

    @property
    def after(self) -> list[str]:
        """The fingerprints of the jobs to whose rows this one adds."""
        return list(self.inputs.get("after", []))

    def fingerprint(self) -> str:
        """Part of each shard's name, so that another job's shard is never taken for ours."""
        return digest([self.inputs["digest"], self.after, self.settings, self.models])[:8]

    def differences(self, earlier: "Identity") -> list[str]:
        """What has changed, in words."""
        found = self.other_choices(earlier)
        if (earlier.inputs["digest"], earlier.after) != (self.inputs["digest"], self.after):
            old, new = (
                f"{', '.join(i['paths'][:3])} ({i['files']:,} files, {i['bytes']:,} bytes)"
                for i in (earlier.inputs, self.inputs)
            )
            change = "has changed" if old == new else f"is now {new}"
            found.append(f"the input, {old}, {change}")
        return found

    def other_choices(self, earlier: "Identity", but: Collection[str] = ()) -> list[str]:
        """The settings and models that have changed, in words."""
        old, new = earlier._choices(), self._choices()
        return [
            f"{name} was {_brief(old.get(name))}, now {_brief(new.get(name))}"
            for name in sorted(old.keys() | new.keys())
            if old.get(name) != new.get(name) and name not in but
        ]

    def _choices(self) -> dict[str, Any]:
        """A setting that an earlier release lacked counts as its default."""
        choices: dict[str, Any] = JobSettings().describe() | self.settings | self.models
        layers = choices.pop("layers")
        choices |= {f"layer {name}": layer for name, layer in layers.items()}
        as_stored: dict[str, Any] = json.loads(json.dumps(choices))
        return as_stored


def digest(value: object) -> str:
    """A short checksum of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _brief(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
