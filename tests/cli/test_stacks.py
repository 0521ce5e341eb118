"""Frames that share a field: the pages of a TIFF, and many files."""

import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from program import QUICK, frames, light, light_error, load_json, refused, run, save, save_pages, scene, unshade

MICROSCOPY = ("--preset", "microscopy")
PAGE = (20, 28)
STYLES = [{}, {"imagej": True}, {"ome": True}]


def stack_with(axes):
    sizes = [{"T": 2, "Z": 5, "C": 3}[letter] for letter in axes[:-2]]
    return frames(np.prod(sizes), PAGE, np.float32).reshape(*sizes, *PAGE)


def shading_of(name, *arguments, options=QUICK):
    unshade(name, "-o", "out.tif", "--shading", "shading.tif", *arguments, options=options)
    return tifffile.imread("shading.tif")


def describe(name, description):
    tifffile.tiffcomment(name, description.encode())
    return name


def test_plain_pages_are_frames_only_under_microscopy():
    stack = frames()
    save_pages("in.tif", stack)
    assert shading_of("in.tif").shape == stack.shape
    shading = shading_of("in.tif", "--report", "report.json", "--figure", "figure.png", options=MICROSCOPY)
    assert light_error(shading, light(stack.shape[1:])) < 0.3
    assert_allclose(tifffile.imread("out.tif") * shading, stack, atol=1)
    assert load_json("report.json")["frames"] == len(stack)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("axes", ["TYX", "ZYX", "CYX", "TZCYX"])
def test_the_files_axes_are_followed_and_kept(axes, style):
    stack = stack_with(axes)
    shading = shading_of(save_pages("in.tif", stack, axes, **style), *MICROSCOPY)
    assert shading.shape == (stack.shape[1:] if "T" in axes else stack.shape)
    with tifffile.TiffFile("in.tif") as source, tifffile.TiffFile("out.tif") as result:
        assert result.pages[0].description == source.pages[0].description
        assert result.series[0].axes == axes
        assert_allclose(result.asarray() * shading, stack, rtol=1e-4)


def test_the_order_of_pages_does_not_change_the_fit():
    stack = stack_with("TZCYX")
    unshade(save_pages("one.tif", stack, "TZCYX"), "-o", "one-out.tif", *MICROSCOPY)
    unshade(save_pages("other.tif", stack.transpose(2, 0, 1, 3, 4), "CTZYX", ome=True), "-o", "out.tif", *MICROSCOPY)
    assert_array_equal(tifffile.imread("out.tif").transpose(1, 2, 0, 3, 4), tifffile.imread("one-out.tif"))


def test_each_of_four_dyes_gets_its_own_field_and_dark():
    flips = [(), (-1,), (-2,), (-1, -2)]
    dark = np.arange(1, 5, dtype=np.uint16)[:, None, None] * np.full((40, 56), 500, np.uint16)
    stack = np.stack([np.flip(frames(), flip) for flip in flips], axis=1)
    extras = ("--axes", "tcyx", "--dark", save_pages("dark.tif", dark), "--figure", "figure.png")
    shading = shading_of(save_pages("in.tif", stack + dark), *extras, options=MICROSCOPY)
    for channel, flip in zip(shading, flips, strict=True):
        assert light_error(channel, np.flip(light((40, 56)), flip)) < 0.3
    assert_allclose(tifffile.imread("out.tif") * shading, stack, atol=1)


def test_axes_flag_overrides_the_file():
    stack = frames()
    assert shading_of(save_pages("in.tif", stack, "ZYX", imagej=True), "--axes", "TYX").shape == stack.shape[1:]
    assert shading_of(save_pages("in.tif", stack, "TYX", ome=True), "--axes", "zyx").shape == stack.shape
    assert "has 5 pages, which --axes doesn't fit" in refused("in.tif", "-o", "out.tif", "--axes", "tzyx")
    assert "has 1 page" in refused(save("in.png", scene()), "-o", "out.png", "--axes", "tyx")


def test_pages_that_cannot_be_told_apart_are_refused():
    assert "2 x 5 pages" in refused(save_pages("in.tif", stack_with("TZYX")), "-o", "out.tif")
    assert "--axes" in refused(save_pages("in.tif", frames(), "EYX"), "-o", "out.tif")
    tifffile.imwrite("in.tif", frames(3), photometric="rgb", planarconfig="separate", metadata={"axes": "TYX"})
    assert "aren't pages" in refused("in.tif", "-o", "out.tif")
    tifffile.imwrite("in.tif", scene((2, *PAGE), channels=3), photometric="rgb", metadata={"axes": "CYXS"})
    assert "channels both" in refused("in.tif", "-o", "out.tif")
    assert "only 1 of its 5" in refused(
        save_pages("in.tif", frames(), "TYX", imagej=True, truncate=True), "-o", "o.tif"
    )
    assert "only the first" in refused(save_pages("in.tif", frames(), truncate=True), "-o", "out.tif")


def test_plain_imagej_stack_names_no_axis():
    describe(save_pages("in.tif", frames()), "ImageJ=1.54f\nimages=5\nslices=5\nloop=false\n")
    assert shading_of("in.tif", *MICROSCOPY).ndim == 2
    assert shading_of("in.tif").ndim == 3


def test_imagej_finds_the_samples_in_one_run_and_its_calibration():
    stack = frames(shape=(200, 30))
    save_pages("in.tif", stack, "TYX", {"unit": "um"}, imagej=True, resolution=(4, 4))
    unshade("in.tif", "-o", "out.tif", "--strength", "0")
    with tifffile.TiffFile("out.tif") as result:
        first = result.pages[0]
        assert (first.resolution, first.resolutionunit) == ((4, 4), tifffile.RESUNIT.NONE)
        assert_array_equal(np.fromfile("out.tif", stack.dtype, stack.size, offset=first.dataoffsets[0]), stack.ravel())


def ome_with_planes(order):
    save_pages("in.tif", frames(2), "TYX", ome=True)
    file = '<UUID FileName="in.tif">urn:uuid:1</UUID>'
    planes = "".join(f'<TiffData FirstT="{time}" IFD="{page}">{file}</TiffData>' for page, time in enumerate(order))
    return describe("in.tif", re.sub("<TiffData.*?/>", planes, tifffile.tiffcomment("in.tif")))


def test_ome_result_does_not_point_at_the_input():
    unshade(ome_with_planes([0, 1]), "-o", "out.tif")
    assert tifffile.tiffcomment("out.tif") == re.sub("<UUID.*?</UUID>", "", tifffile.tiffcomment("in.tif"))


def test_ome_with_shuffled_planes_or_several_images_needs_axes():
    assert "--axes" in refused(ome_with_planes([1, 0]), "-o", "out.tif")
    with tifffile.TiffWriter("in.tif", ome=True) as writer:
        for frame in frames():
            writer.write(frame)
    assert "--axes" in refused("in.tif", "-o", "out.tif")
    assert shading_of("in.tif", "--axes", "tyx").ndim == 2
    assert tifffile.imread("out.tif").shape == frames().shape


def test_stated_slice_spacing_is_used():
    voxels = scene((12, 20, 28), dtype=np.float32)
    sizes = {"PhysicalSizeX": 500, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.5, "PhysicalSizeZ": 15}
    save_pages("ome.tif", voxels, "ZYX", sizes, ome=True)
    save_pages("imagej.tif", voxels, "ZYX", {"spacing": 15, "unit": "um"}, imagej=True, resolution=(2, 2))
    options = ("--preset", "paper", "--gamma", "1e6", "--components", "2", "--max-iterations", "5")
    even, ome, imagej = (
        shading_of(name, options=options) for name in (save_pages("even.tif", voxels), "ome.tif", "imagej.tif")
    )
    assert_allclose(ome, imagej, atol=1e-6)
    assert ome.mean(axis=(1, 2)).std() > 5 * even.mean(axis=(1, 2)).std()


def save_tiles(stack):
    return [save(f"{number}.tif", frame) for number, frame in enumerate(stack)]


def test_shared_files_equal_one_stack():
    stack = frames()
    mask = save("mask.png", (light(stack.shape[1:]) > 0.65).astype(np.uint8))
    expected = shading_of(save_pages("stack.tif", stack), "--mask", mask, *MICROSCOPY)
    names = [*save_tiles(stack[:3]), save_pages("rest.tif", stack[3:])]
    extras = ("--shading", "s.tif", "--field", "f.sfield", "--report", "r.json", "--figure", "more/")
    unshade(*names, "--in-place", "--shared", "--mask", mask, *extras, *MICROSCOPY)
    assert_array_equal(tifffile.imread("s.tif"), expected)
    results = np.concatenate([tifffile.imread(name).reshape(-1, 40, 56) for name in names])
    assert_array_equal(results, tifffile.imread("out.tif"))
    assert load_json("r.json")["frames"] == len(stack)
    assert Path("f.sfield").is_file()
    assert Path("more/shared-figure.png").is_file()


def test_bad_files_are_left_out_of_a_shared_fit():
    good = save_tiles(frames(3))
    Path("cut.tif").write_bytes(Path(good[0]).read_bytes()[:-500])
    bad = ["missing.tif", save("small.tif", frames(1, PAGE)[0]), "cut.tif", save("bytes.png", scene())]
    process = run("unshade", *QUICK, bad[0], good[0], *bad[1:], *good[1:], "-o", "mixed", "--shared")
    assert process.returncode == 1
    assert [line.split(": ")[1] for line in process.stderr.splitlines()] == bad
    unshade(*good, "-o", "clean", "--shared")
    assert sorted(path.name for path in Path("mixed").iterdir()) == good
    assert all(Path("mixed", name).read_bytes() == Path("clean", name).read_bytes() for name in good)
    assert "No such file" in refused("missing.tif", "-o", "out.tif", "--shared", "--field", "f.sfield")
