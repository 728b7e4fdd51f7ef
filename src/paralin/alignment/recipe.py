"""How MFA trains on a small corpus."""

from typing import Any

PHONE_SECONDS = 0.03


def files(phones: list[str], seconds: float) -> dict[str, Any]:
    """The contents of MFA's settings files, by the options that name them."""
    monophone = {"num_iterations": 20, "max_gaussians": 250, "boost_silence": 1.25, "subset": 0}
    return {
        "config": {"training": [{"monophone": monophone}]},
        "topology": {phone: {"min_states": 3, "max_states": 3} for phone in phones},
    }
