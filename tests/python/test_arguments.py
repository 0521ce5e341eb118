"""The keywords agree with the library's tables, and bad arguments are refused by name."""

import inspect
import subprocess
import sys
import typing
from fractions import Fraction

import numpy as np
import pytest
from scenes import QUICK, scene

import sfumato
from sfumato import _core
from sfumato._fit import COMPANIONS

KEYWORDS = list(inspect.signature(sfumato.unshade).parameters)
HINTS = typing.get_type_hints(sfumato.unshade)


def test_keywords_are_the_options_and_the_inputs():
    inputs = ["image", "dark", "spacing", "axes", "channel_axis", "initial_mixture", "progress", *COMPANIONS]
    assert sorted(KEYWORDS) == sorted([*inputs, *_core.unshade_options])


def test_fit_field_has_the_same_keywords():
    ours, theirs = (list(inspect.signature(call).parameters.values()) for call in (sfumato.fit_field, sfumato.unshade))
    assert ours[1:] == theirs[1:]


def test_apply_has_its_options_with_the_same_types():
    hints = typing.get_type_hints(sfumato.apply)
    assert list(hints) == ["image", "field", "dark", "axes", "channel_axis", *_core.apply_options, "return"]
    assert all(hints[name] == HINTS[name] for name in _core.apply_options)


@pytest.mark.parametrize("name", _core.unshade_options)
def test_option_has_the_type_in_the_table(name):
    info = _core.unshade_options[name]
    kind = typing.Literal[tuple(info["choices"])] if info["choices"] else eval(info["type"])
    assert HINTS[name] in (kind, kind | None)


@pytest.mark.parametrize("documented", [sfumato.unshade, sfumato.apply, sfumato.GaussianMixture])
def test_parameters_are_documented_in_order(documented):
    section = inspect.getdoc(documented).split("Parameters\n----------\n")[1].split("\n\n")[0]
    names = [line.split(" : ")[0] for line in section.splitlines() if not line.startswith(" ")]
    assert names == list(inspect.signature(documented).parameters)


def test_import_needs_only_numpy_and_no_docstrings():
    code = (
        "import sys, numpy; before = set(sys.modules); import sfumato;"
        "print(*{name.split('.')[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names - {'numpy'})"
    )
    assert subprocess.check_output([sys.executable, "-OO", "-c", code], text=True) == "sfumato\n"


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("image", None, TypeError),
        ("image", "page.png", TypeError),
        ("image", [[1, 2], [3]], TypeError),
        ("image", np.ones((4, 4), complex), TypeError),
        ("image", np.ma.masked_less(np.eye(4), 1), TypeError),
        ("image", 1.0, ValueError),
        ("image", np.ones((0, 4)), ValueError),
        ("image", np.ones((2, 2, 2, 2)), ValueError),
        ("image", np.broadcast_to(1.0, (2**20, 2**20)), ValueError),
        ("mask", np.ones((56, 40)), ValueError),
        ("mask", np.ones((40, 56, 3)), ValueError),
        ("mask", np.ones((0, 56)), ValueError),
        ("mask", True, ValueError),
        ("weights", -np.ones((40, 56)), ValueError),
        ("weights", np.ones((56, 40)), ValueError),
        ("regions", np.arange(40 * 56).reshape(40, 56), ValueError),
        ("dark", np.nan, ValueError),
        ("dark", True, TypeError),
        ("dark", [1, 2], ValueError),
        ("dark", np.ones((56, 40)), ValueError),
        ("axes", "tyx", ValueError),
        ("axes", "xx", ValueError),
        ("axes", "ab", ValueError),
        ("axes", "tc", ValueError),
        ("axes", (0, 1), TypeError),
        ("strength", 2, ValueError),
        ("initial_shading", np.ones(40), ValueError),
        ("initial_mixture", {"weights": [1]}, TypeError),
        ("initial_mixture", sfumato.Mixture([1, 1], [[0, 0]], [[[1]], [[1]]]), ValueError),
        ("initial_mixture", sfumato.Mixture([1], [[0]], [[[-1]]]), ValueError),
        ("spacing", 1, ValueError),
        ("spacing", [], ValueError),
        ("spacing", (1, 1, 1), ValueError),
        ("spacing", (1, 0), ValueError),
        ("channel_axis", 2, ValueError),
        ("channel_axis", 1.0, TypeError),
        ("channel_axis", True, TypeError),
        ("preset", "best", ValueError),
        ("components", 0, ValueError),
        ("components", 2.5, ValueError),
        ("components", True, ValueError),
        ("components", [2], TypeError),
        ("gamma", float("nan"), ValueError),
        ("seed", 2**64, ValueError),
        ("alpha", 1, ValueError),
        ("progress", "yes", TypeError),
    ],
)
def test_bad_argument_is_named(name, value, error):
    with pytest.raises(error, match=f"^{name} "):
        sfumato.unshade(**{"image": scene(), name: value})


def test_message_gives_the_range_and_the_value():
    with pytest.raises(ValueError, match=r"^components must be a whole number from 1 to 1024, not -3$"):
        sfumato.unshade(scene(), components=-3)


def test_any_kind_of_number_will_do():
    options = sfumato.unshade(scene(), gamma=10**20, epsilon=Fraction(1, 4), tolerance=np.float32(0.5), **QUICK).options
    assert (options["gamma"], options["epsilon"], options["tolerance"]) == (1e20, 0.25, 0.5)


ODD_VALUES = [
    *(object(), ..., {}, [], [None], b"tv", "", "\ud800", "a\0b", 1j, -1, 0, 10**400, -(2**63), float("inf")),
    *(np.timedelta64(1), np.ones(()), np.ones((1,) * 32), np.ones((6, 7), "M8[s]"), np.ones((6, 7), "i4,i4")),
    *(np.full((6, 7), value) for value in (0.0, -1.0, np.nan, np.inf, 1e308, 5e-324, np.finfo(np.longdouble).max)),
]


@pytest.mark.parametrize("name", KEYWORDS)
def test_odd_values_work_or_are_refused_by_name(name):
    for value in ODD_VALUES:
        arguments = {"image": scene((6, 7)), **QUICK, name: value}
        try:
            result = sfumato.unshade(**arguments)
        except (TypeError, ValueError) as error:
            message = str(error)
        else:
            assert result.image.shape == np.shape(arguments["image"])
            continue
        assert message.startswith(f"{name} "), (value, message)


@pytest.mark.parametrize("name", inspect.signature(sfumato.apply).parameters)
def test_odd_values_are_applied_or_refused_by_name(name):
    for value in ODD_VALUES:
        arguments = {"image": scene((6, 7)), "field": scene((6, 7)), name: value}
        try:
            result = sfumato.apply(**arguments)
        except (TypeError, ValueError) as error:
            message = str(error)
        else:
            assert result.shape == np.shape(arguments["image"])
            continue
        # An image and a field that don't go together are the field's fault.
        assert message.startswith((f"{name} ", "field " if name == "image" else f"{name} ")), (value, message)
