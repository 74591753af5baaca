"""Know a run's inputs by their content, whatever they are called."""

import hashlib
import json

from jiexi.bundle.loading import Bundle


def digest_of(value: object) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def bundle_digest(bundle: Bundle) -> str:
    """Covers a bundle's files and its stages' settings, but not its name or its scores."""
    stages = {task: config.to_json() for task, config in bundle.manifest.stages.items()}
    return digest_of([dict(bundle.manifest.files), stages])
