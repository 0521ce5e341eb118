"""The command's options, further inputs and further outputs."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from program import light, light_error, load, load_json, refused, result_for, run, save, scene, unshade


def test_defaults_find_the_light():
    tifffile.imwrite("in.tif", scene((96, 128), dtype=np.float32))
    unshade("in.tif", "-o", "out.tif", "--shading", "shading.tif", options=())
    truth = np.log(light((96, 128)))
    assert (np.log(tifffile.imread("shading.tif")) - truth).std() < truth.std() / 3


def test_paper_preset_is_additive():
    pixels = scene(dtype=np.float32)
    tifffile.imwrite("in.tif", pixels)
    unshade("in.tif", "-o", "out.tif", "--shading", "shading.tif", "--preset", "paper")
    assert_allclose(tifffile.imread("out.tif") + tifffile.imread("shading.tif"), pixels, atol=1e-5)


def test_threads_do_not_change_the_result():
    pixels = scene((150, 200), channels=3)
    assert_array_equal(result_for(pixels, "--threads", "1"), result_for(pixels, "--threads", "3"))


def test_report_and_help_name_the_same_options():
    options = ("--preset", "paper", "--prior", "tv", "--gamma", "20", "--min-variance", "1e-3", "--seed", "7")
    result_for(scene(channels=3), "--report", "report.json", *options)
    report = load_json("report.json")
    assert list(report) == ["version", "options", "summary", "mixture", "frames", "left_out", "clipped"]
    assert run("--version").stdout == f"sfumato {report['version']}\n"
    given = {"preset": "paper", "prior": "tv", "gamma": 20, "min_variance": 1e-3, "seed": 7, "components": 3}
    assert given.items() <= report["options"].items()
    summary = report["summary"]
    assert set(summary) == {"energy", "energies", "lower_bound", "iterations", "stop_reason", "seconds"}
    assert len(summary["energies"]) == summary["iterations"]
    assert summary["energies"][-1] == summary["energy"]
    assert [np.shape(values) for values in report["mixture"].values()] == [(3,), (3, 3), (3, 3, 3)]

    help_text = run("unshade", "--help").stdout
    assert all(f"--{name.replace('_', '-')}" in help_text for name in report["options"])
    assert "Examples:" in help_text
    assert help_text.index("--preset") < help_text.index("--mask") < help_text.index("--gamma")
    assert all(f"  {command} " in run("--help").stdout for command in ("unshade", "apply"))


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_viewable_shading_follows_the_documented_mapping(preset):
    for name in ("shading.tif", "shading.png"):
        result_for(scene(), "--shading", name, "--preset", preset)
    exact = tifffile.imread("shading.tif").astype(float)
    if preset == "auto":
        expected = 1.055 * (exact / exact.max()) ** (1 / 2.4) - 0.055
    else:
        expected = (exact - exact.min()) / np.ptp(exact)
    assert_allclose(load("shading.png"), 255 * expected, atol=0.51)


def test_figure_shows_the_three_pictures_and_the_palette():
    pixels = scene((60, 480), channels=3)
    result = result_for(pixels, "--figure", "figure.png", "--shading", "shading.tif", "--tint")
    figure = load("figure.png")
    panels = [figure[64:124, left : left + 480] for left in (32, 536, 1040)]
    assert_array_equal(panels[0], pixels)
    shading = tifffile.imread("shading.tif").astype(float)
    assert_allclose(panels[1], 255 * (shading - shading.min()) / np.ptp(shading), atol=0.51)
    assert_array_equal(panels[2], result)
    heaviest = figure[250, 40].astype(int)
    assert np.abs(result - heaviest).max(axis=-1).min() < 10


def test_forms_of_one_mask():
    pixels = scene(channels=3)
    inside = np.zeros(pixels.shape[:2], np.uint8)
    inside[5:33, 3:29] = 1
    expected = result_for(pixels, "--mask", save("grey.png", inside))
    assert not np.array_equal(expected, result_for(pixels))
    white = np.full_like(inside, 255)
    for name in (
        save("blue.png", np.dstack([0 * inside, 0 * inside, inside])),
        save("layer.png", np.dstack([white, white, white, 255 * inside])),
        save("opaque.png", np.dstack([inside, white])),
        save("lossy.jpg", 255 * inside),
    ):
        assert_array_equal(result_for(pixels, "--mask", name), expected, name)


def test_tinted_shading_is_in_colour_and_can_start_a_fit():
    tint = np.exp(np.linspace(0, 1, 56)[:, None] * [0.3, 0, -0.3])
    pixels = (scene(channels=3, dtype=np.float32) * tint).astype(np.float32)
    tifffile.imwrite("in.tif", pixels, photometric="rgb")
    options = ("--preset", "document", "--tint")
    unshade("in.tif", "-o", "out.tif", "--shading", "shading.tif", options=options)
    assert_allclose(tifffile.imread("out.tif") * tifffile.imread("shading.tif"), pixels, rtol=1e-4)
    unshade("in.tif", "-o", "out.tif", "--shading", "shading.png", "--initial-shading", "shading.tif", options=options)
    redness = load("shading.png")[..., 0] / load("shading.png")[..., 2]
    assert redness[:, -1].mean() > 1.1 * redness[:, 0].mean()


def test_weights_of_zero_hide_pixels():
    pixels = scene(dtype=np.float32)
    weights = np.full(pixels.shape, 2.5, np.float32)
    weights[:, 40:] = 0
    save("weights.tif", weights)
    save("spoilt.tif", np.where(weights > 0, pixels, pixels * np.linspace(1, 0.2, 40, dtype=np.float32)[:, None]))
    errors = []
    for extra in ((), ("--weights", "weights.tif")):
        unshade("spoilt.tif", "-o", "out.tif", "--shading", "shading.tif", *extra, options=("--preset", "texture"))
        errors.append(light_error(load("shading.tif")[:, :40], light(pixels.shape)[:, :40]))
    assert errors[1] < min(0.3, errors[0])


def test_regions_as_indices_and_as_colours():
    pixels = scene(channels=3)
    indices = np.zeros(pixels.shape[:2], np.uint8)
    indices[:, 20:] = 1
    indices[25:] = 2
    expected = result_for(pixels, "--regions", save("indices.png", indices))
    assert not np.array_equal(expected, result_for(pixels))
    colours = np.array([[9, 0, 0], [0, 9, 0], [0, 0, 9]], np.uint8)[indices]
    layer = np.dstack([np.where(indices[..., None] == 0, pixels, colours), 255 * (indices > 0).astype(np.uint8)])
    for name in (save("colours.png", colours), save("layer.png", layer)):
        assert_array_equal(result_for(pixels, "--regions", name), expected, name)
    assert "as PNG" in refused("twin.png", "-o", "out.png", "--regions", save("colours.jpg", colours))
    assert "--regions twin.png" in refused("twin.png", "-o", "out.png", "--regions", "twin.png")


@pytest.mark.parametrize("dark", ["0.25", "dark.tif"])
def test_dark_is_taken_off_first(dark):
    pixels = scene(dtype=np.float32)
    offset = 0.25 * (light(pixels.shape)[::-1] if dark == "dark.tif" else np.ones(pixels.shape)).astype(np.float32)
    save("dark.tif", offset)
    unshade(save("in.tif", pixels + offset), "-o", "out.tif", "--shading", "shading.tif", "--dark", dark)
    assert_allclose(load("out.tif") * load("shading.tif"), pixels, atol=1e-4)


def test_report_counts_what_was_left_out():
    pixels = scene(dtype=np.float32)
    pixels[3, 4:7] = [np.nan, 0, -1]
    unshade(save("in.tif", pixels), "-o", "out.tif", "--report", "report.json")
    assert load_json("report.json")["left_out"] == 3


def test_nothing_to_fit():
    result = result_for(np.zeros((20, 30), np.uint8), "--preset", "mri", "--figure", "f.png", "--report", "report.json")
    assert not result.any()
    assert load_json("report.json")["mixture"]["weights"] == []


def test_a_run_continues_from_its_own_outputs():
    options = ("--preset", "paper", "--min-variance", "1e-4", "--gamma", "1e4")
    save("in.png", scene(channels=3))
    first = (*options, "--components", "2", "--max-iterations", "6")
    unshade("in.png", "-o", "out.png", "--shading", "shading.tif", "--report", "first.json", options=first)
    report = load_json("first.json")
    Path("mixture.json").write_text(json.dumps(report["mixture"]))
    for name in ("first.json", "mixture.json"):
        start = ("--initial-shading", "shading.tif", "--initial-mixture", name, "--max-iterations", "1")
        unshade("in.png", "-o", "out.png", "--report", "second.json", *start, options=options)
        second = load_json("second.json")
        assert second["options"]["components"] == 2
        assert second["summary"]["energy"] <= report["summary"]["energy"] + 0.01


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--components", "0"], "--components must be"),
        (["--components", "2.5"], "--components"),
        (["--min-variance", "-1"], "--min-variance must be"),
        (["--gamma", "nan"], "--gamma"),
        (["--preset", "oil"], "--preset must be"),
        (["--scale", "0.1", "--gamma", "10"], "gamma"),
        (["--colour"], "--colour"),
        (["--alpha", "--no-alpha"], "excludes"),
        (["--mask"], "--mask"),
        (["--dark", "inf"], "--dark must be"),
        (["--axes", "xyz"], "--axes must be"),
        (["--axes", "zzyx"], "--axes must be"),
        (["--shared", "--preset", "paper"], "--shared"),
        (["--shading", "shading.bmp"], "shading.bmp: unknown format"),
        (["--figure", "figure.heic"], "HEIC is only read"),
    ],
)
def test_wrong_usage_is_found_before_any_file_is_read(arguments, cause):
    assert cause in refused("missing.png", "-o", "out.png", *arguments, status=2)


@pytest.mark.parametrize("arguments", [[], ["shade"], ["--colour"], ["unshade"], ["unshade", "in.png"]])
def test_incomplete_command_lines(arguments):
    process = run(*arguments)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("flag", "pixels", "cause"),
    [
        ("--mask", np.ones((56, 40), np.uint8), "other.tif: has 40 x 56 pixels, but the image has 56 x 40"),
        ("--mask", np.zeros((40, 56), np.uint8), "--mask other.tif"),
        ("--initial-shading", np.ones((40, 56), np.uint8), "other.tif: a shading must have floats"),
        ("--initial-shading", np.full((40, 56), np.nan, np.float32), "--initial-shading other.tif"),
    ],
)
def test_bad_further_pictures(flag, pixels, cause):
    assert cause in refused(save("in.png", scene()), "-o", "out.png", flag, save("other.tif", pixels))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"weights": [1', "not valid JSON"),
        ("[1, 2]", "no mixture"),
        ('{"weights": [0.5, 0.5], "means": [[0], [0, 1]], "covariances": [[[1]], [[1]]]}', "K x C means"),
        ('{"weights": [1], "means": [[0, 0]], "covariances": [[[1, 0], [0, 1]]]}', "--initial-mixture mixture.json"),
    ],
)
def test_bad_mixtures(text, cause):
    Path("mixture.json").write_text(text)
    assert cause in refused(save("in.png", scene()), "-o", "out.png", "--initial-mixture", "mixture.json")
