"""PNG, JPEG, WebP and HEIC: the pixels arrive as other readers see them, and the metadata survives."""

from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms, ImageOps
from program import load, load_json, refused, result_for, save, scene, unshade

pillow_heif.register_heif_opener()

ORIENTATION = 0x0112
ARTIST = 0x013B
RESOLUTIONS = (0x011A, 0x011B)


def mean_difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(float) - second).mean()


@pytest.mark.parametrize("channels", [None, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png_keeps_depth_and_alpha(dtype, channels):
    pixels = scene(channels=channels, dtype=dtype)
    Path("in.png").write_bytes(imagecodecs.png_encode(pixels))
    unshade("in.png", "-o", "out.png", "--report", "report.json")
    result = imagecodecs.png_decode(Path("out.png").read_bytes())
    assert (result.shape, result.dtype) == (pixels.shape, pixels.dtype)
    assert 0 < mean_difference(result, pixels) < 0.15 * np.iinfo(dtype).max
    has_alpha = channels in (2, 4)
    assert load_json("report.json")["options"]["alpha"] is has_alpha
    assert np.array_equal(result[..., -1], pixels[..., -1]) is has_alpha


def test_no_alpha_corrects_the_last_channel_too():
    pixels = scene(channels=4)
    assert not np.array_equal(result_for(pixels, "--no-alpha")[..., 3], pixels[..., 3])


@pytest.mark.parametrize(("mode", "plain_mode"), [("P", "RGB"), ("1", "L")])
def test_palette_and_one_bit_png(mode, plain_mode):
    image = Image.fromarray(scene(channels=3)).convert(mode)
    image.save("in.png")
    unshade("in.png", "-o", "out.png")
    assert_array_equal(load("out.png"), result_for(np.asarray(image.convert(plain_mode))))


@pytest.mark.parametrize(
    ("name", "keywords"),
    [("in.jpg", {}), ("in.jpg", {"progressive": True}), ("in.webp", {}), ("in.heic", {"chroma": 444})],
)
def test_lossy_input(name, keywords):
    save(name, scene((64, 80), channels=3), quality=90, **keywords)
    unshade(name, "-o", "out.png")
    assert mean_difference(load("out.png"), result_for(load(name))) < 1.5


def test_ten_bit_heic_gives_sixteen_bits():
    pixels = scene((64, 80), channels=3, dtype=np.uint16)
    pillow_heif.from_bytes("RGB;16", (80, 64), pixels.tobytes()).save("in.heic", quality=95)
    unshade("in.heic", "-o", "out.tif")
    result = tifffile.imread("out.tif")
    assert result.dtype == np.uint16
    assert mean_difference(result, pixels) < 0.15 * 65535


def test_output_formats_agree():
    expected = result_for(scene(channels=3))
    Image.fromarray(expected).save("pillow.jpg", quality=95, subsampling=0)
    cases = [("out.TIFF", "TIFF", expected, 0), ("out.webp", "WEBP", expected, 0)]
    for name, kind, pixels, tolerance in [*cases, ("out.jpeg", "JPEG", load("pillow.jpg"), 0.5)]:
        unshade("twin.png", "-o", name)
        with Image.open(name) as image:
            assert image.format == kind
        assert mean_difference(load(name), pixels) <= tolerance


def test_cmyk_becomes_rgb_with_the_same_light_and_dark():
    pixels = scene(channels=3)
    Image.fromarray(pixels).convert("CMYK").save("in.jpg", quality=95)
    unshade("in.jpg", "-o", "out.png")
    result = load("out.png")
    assert result.shape == pixels.shape
    assert np.corrcoef(result[..., 1].ravel(), pixels[..., 1].ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    ("source", "target"), [("png", "jpg"), ("jpg", "tif"), ("tif", "webp"), ("webp", "png"), ("heic", "png")]
)
def test_icc_profile_survives_in_the_result_only(source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save(f"in.{source}", scene((64, 80), channels=3), icc_profile=profile)
    unshade(f"in.{source}", "-o", f"out.{target}", "--shading", "shading.tif")
    with Image.open(f"out.{target}") as result, tifffile.TiffFile("shading.tif") as shading:
        assert result.info["icc_profile"] == profile
        assert shading.pages[0].iccprofile is None


@pytest.mark.parametrize("orientation", range(2, 9))
def test_orientation_and_a_mask_on_the_upright_view(orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    save("in.webp", scene(channels=3), exif=exif, lossless=True)
    with Image.open("in.webp") as image:
        upright = np.asarray(ImageOps.exif_transpose(image))
    mask = np.zeros(upright.shape[:2], np.uint8)
    mask[:30, :25] = 255
    unshade("in.webp", "-o", "out.webp", "--mask", save("mask.png", mask))
    with Image.open("out.webp") as image:
        assert_array_equal(ImageOps.exif_transpose(image), result_for(upright, "--mask", "mask.png"))


@pytest.mark.parametrize("name", ["in.jpg", "in.png", "in.heic"])
def test_exif_survives_without_turning_twice(name):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    exif[ARTIST] = "Leonardo"
    save(name, scene((64, 80), channels=3), exif=exif.tobytes())
    unshade(name, "-o", "out.jpg")
    with Image.open("out.jpg") as image:
        assert image.size == (64, 80)
        assert image.getexif().get(ORIENTATION, 1) == 1
        assert image.getexif()[ARTIST] == "Leonardo"


def test_xmp_survives_without_its_orientation():
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    xmp = b'<x:xmpmeta><rdf:Description tiff:Orientation="6" xmp:Rating="5"/></x:xmpmeta>'
    unshade(save("in.jpg", scene(), exif=exif, xmp=xmp), "-o", "out.jpg")
    with Image.open("out.jpg") as image:
        assert image.info["xmp"] == xmp.replace(b"6", b"1")


@pytest.mark.parametrize("kind", ["png", "jpg", "tif"])
def test_resolution_survives(kind):
    unshade(save(f"in.{kind}", scene(), dpi=(300, 150)), "-o", f"out.{kind}")
    with Image.open(f"out.{kind}") as image:
        stored = image.info["dpi"] if kind == "png" else [image.getexif()[tag] for tag in RESOLUTIONS]
        assert [float(dpi) for dpi in stored] == pytest.approx([300, 150], abs=0.1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1)])
def test_thin_pictures(shape):
    assert result_for(scene(shape), "--figure", "figure.png", "--shading", "shading.png").shape == shape


def test_jpeg_with_a_hole_is_refused_but_not_one_with_padding():
    data = Path(save("whole.jpg", scene(channels=3))).read_bytes()
    Path("hole.jpg").write_bytes(data[:-300] + data[-2:])
    assert "premature end" in refused("hole.jpg", "-o", "out.png")
    Path("padded.jpg").write_bytes(data.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1))
    unshade("whole.jpg", "padded.jpg", "-o", "out")
    assert_array_equal(load("out/padded.jpg"), load("out/whole.jpg"))


def test_animated_webp_is_refused():
    save("in.webp", scene(channels=3), save_all=True, append_images=[Image.fromarray(255 - scene(channels=3))])
    assert "animated" in refused("in.webp", "-o", "out.png")
