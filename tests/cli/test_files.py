"""Names, batches, and what is left on the disk when something goes wrong."""

import contextlib
import json
import os
import pty
import resource
import signal
import stat
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from program import PROGRAM, QUICK, files, load, load_json, refused, result_for, run, save, save_nifti, scene, unshade

pillow_heif.register_heif_opener()


def make(name):
    return save_nifti(name, scene((20, 20, 20))) if ".nii" in name else save(name, scene((64, 80), channels=3))


def test_awkward_names():
    names = ["a b.png", "é<b>&.PNG", "x.png[Q=1]", "-dash.png", "bare", "wrong.jpg", os.fsdecode(b"\xff.png")]
    expected = result_for(scene())
    for name in names:
        save(name, scene(), format="PNG")
    unshade("-o", "out", "--report", "reports", names[0], "--", *names[1:])
    for name in names:
        assert_array_equal(load(f"out/{name}"), expected)
    assert [load_json(path)["clipped"] for path in Path("reports").iterdir()] == [0] * len(names)


def test_batch_names_its_outputs():
    inputs = [make(name) for name in ("a.jpg", "b.heic", "c.nii.gz")]
    unshade(*inputs, "-o", "out", "--shading", "out", "--report", "more/deep", "--figure", "more", "--field", "out")
    assert set(files()) - set(inputs) == {
        *("out/a.jpg", "out/b.png", "out/c.nii.gz"),
        *("out/a-shading.tif", "out/b-shading.tif", "out/c-shading.nii.gz"),
        *(f"more/deep/{stem}-report.json" for stem in "abc"),
        *(f"out/{stem}-field.sfield" for stem in "abc"),
        *(f"more/{stem}-figure.png" for stem in "abc"),
    }
    with Image.open("out/a.jpg") as first, Image.open("out/b.png") as second:
        assert (first.format, second.format) == ("JPEG", "PNG")


def test_bad_files_do_not_stop_a_batch():
    Path("cut.jpg").write_bytes(Path(make("cut.jpg")).read_bytes()[:-500])
    process = run("unshade", *QUICK, "missing.png", make("a.png"), "cut.jpg", make("b.png"), "-o", "out")
    assert process.returncode == 1
    assert [line.split(": ")[1] for line in process.stderr.splitlines()] == ["missing.png", "cut.jpg"]
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.png", "b.png"]


@pytest.mark.parametrize("kind", ["png", "jpg", "tif", "webp", "heic", "nii", "nii.gz"])
def test_truncated_input(kind):
    path = Path(make(f"in.{kind}"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    line = refused(path, "-o", "out.tif")
    assert line.startswith(f"sfumato: {path}: ")
    assert "truncated" in line


@pytest.mark.parametrize("kind", ["png", "jpg", "tif"])
def test_missing_last_rows_are_noticed_every_time(kind):
    if kind == "tif":
        tifffile.imwrite("whole.tif", scene(), rowsperstrip=8)
    else:
        save(f"whole.{kind}", scene())
    names = [f"{number}.{kind}" for number in range(60)]
    for name in names:
        Path(name).write_bytes(Path(f"whole.{kind}").read_bytes()[:-100])
    process = run("unshade", *QUICK, *names, "-o", "out")
    assert process.stderr.count("truncated") == len(names)
    assert not Path("out").exists()


def test_unreadable_inputs():
    Path("empty.png").touch()
    Path("folder").mkdir()
    assert "No such file" in refused("new\nline.png", "-o", "out.png")
    assert "is empty" in refused("empty.png", "-o", "out.png")
    assert "is a folder" in refused("folder", "-o", "out.png")
    assert "unsupported format" in refused(make("in.gif"), "-o", "out.png")


def test_header_that_claims_too_many_pixels():
    data = bytearray(Path(make("in.png")).read_bytes())
    struct.pack_into(">II", data, 16, 900_000, 900_000)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    Path("in.png").write_bytes(data)
    assert "pixels" in refused("in.png", "-o", "out.png")


@pytest.mark.parametrize(
    ("pixels", "outputs", "cause"),
    [
        (scene(dtype=np.float32), ["-o", "out.png"], "PNG output can't hold 32-bit float samples; use TIFF"),
        (scene(dtype=np.uint16), ["-o", "out.jpg"], "16-bit samples; use PNG"),
        (scene(dtype=np.int16), ["-o", "out.png"], "signed 16-bit"),
        (scene(channels=4), ["-o", "out.jpg"], "alpha"),
        (scene(channels=3), ["-o", "out.nii"], "3 channels"),
        (scene((1, 16384)), ["-o", "out.webp"], "16384 x 1 pixels"),
        (scene((5, 8, 8)), ["-o", "out.jpg"], "a volume"),
        (scene((5, 8, 8)), ["-o", "out.tif", "--shading", "shading.png"], "shading.png: PNG output can't hold a vol"),
    ],
)
def test_format_that_cannot_hold_the_result(pixels, outputs, cause):
    tifffile.imwrite("in.tif", pixels)
    assert cause in refused("in.tif", *outputs)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.png -o ./a.png", "--in-place"),
        ("a.png -o soft.png", "--in-place"),
        ("a.png -o hard.png", "--in-place"),
        ("a.png b.png -o .", "--in-place"),
        ("a.png b.png -o new/..", "--in-place"),
        ("a.png -o b.png --mask b.png --in-place", "would overwrite the input b.png"),
        ("a.png -o out.png --shading soft.png --in-place", "would overwrite the input a.png"),
        ("a.png -o out.png --figure ./out.png", "would be both"),
        ("a.png -o out.png --figure dangling.png", "would be both"),
        ("a.png sub/a.png -o out", "would be both"),
        ("a.png soft.png --in-place", "would be both"),
        ("a.png b.png -o out.png", "must name a folder"),
        ("a.png b.png -o out --report report.json", "--report must name a folder"),
        ("a.png b.png -o out --field light.sfield", "--field must name a folder"),
        ("a.png b.png -o out --shared --field b.png", "would overwrite the input b.png"),
        ("a.png b.png -o out --shared --shading out/a.png", "would be both"),
        ("a.png -o b.png --dark b.png", "would overwrite the input b.png"),
    ],
)
def test_clashing_names(arguments, cause):
    Path("sub").mkdir()
    for name in ("a.png", "b.png", "sub/a.png"):
        make(name)
    Path("soft.png").symlink_to("a.png")
    Path("dangling.png").symlink_to("out.png")
    os.link("a.png", "hard.png")
    assert cause in refused(*arguments.split(), status=2)


def test_in_place_keeps_links_and_permissions():
    expected = result_for(scene())
    Path(save("in.png", scene())).chmod(0o640)
    Path("link.png").symlink_to("in.png")
    unshade("link.png", "--in-place")
    assert Path("link.png").is_symlink()
    assert stat.S_IMODE(Path("in.png").stat().st_mode) == 0o640
    assert_array_equal(load("in.png"), expected)
    assert "HEIC is only read" in refused(make("in.heic"), "--in-place")


def test_new_file_follows_the_umask():
    unshade(make("in.png"), "-o", "out.png", umask=0o027)
    assert stat.S_IMODE(Path("out.png").stat().st_mode) == 0o640


def test_unwritable_outputs():
    assert "nowhere/out.png: can't write" in refused(make("in.png"), "-o", "nowhere/out.png")
    assert "nowhere/r.json: can't write" in refused("in.png", "-o", "out.png", "--report", "nowhere/r.json")


@pytest.mark.parametrize("kind", ["png", "jpg", "tif", "webp", "nii", "nii.gz"])
def test_disk_that_fills_up_damages_nothing(kind):
    arguments = (save("in.png", scene((128, 160))), "-o", f"out.{kind}")
    unshade(*arguments)
    for room in (1000, Path(f"out.{kind}").stat().st_size - 1):

        def limit(room=room):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        assert f"out.{kind}: can't write: File too large" in refused(*QUICK, *arguments, preexec_fn=limit)


def test_streams_are_written_not_replaced():
    os.mkfifo("pipe.tif")
    reader = os.open("pipe.tif", os.O_RDONLY | os.O_NONBLOCK)
    Path("stdout").symlink_to("/dev/stdout")
    process = unshade(save("in.png", scene()), "-o", "pipe.tif", "--report", "stdout")
    with os.fdopen(reader, "rb") as pipe:
        Path("received.tif").write_bytes(pipe.read())
    assert Path("pipe.tif").is_fifo()
    assert json.loads(process.stdout)["options"]["components"] == 3
    assert_array_equal(load("received.tif"), result_for(scene()))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_signal_while_writing_leaves_nothing(ending):
    tifffile.imwrite("in.tif", scene((600, 600)))
    Path("out.png").write_bytes(b"earlier")
    before = files()
    os.mkfifo("pipe.tif")
    command = [PROGRAM, "unshade", *QUICK, "in.tif", "-o", "out.png", "--shading", "pipe.tif"]
    # The shading overfills the pipe, so the program waits there with the result still in its temporary file.
    with (
        subprocess.Popen(command, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)) as process,
        Path("pipe.tif").open("rb"),
    ):
        assert len(files()) == len(before) + 1
        process.send_signal(ending)
        assert process.wait() == -ending
    assert files() == before


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, "unshade", *QUICK, *arguments], stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    return shown.decode()


def test_progress_on_a_terminal():
    shown = on_terminal(make("in.png"), "-o", "out.png")
    assert "/3  in.png" in shown
    assert "iteration" in shown.rsplit("\x1b[K", 1)[1]
    assert on_terminal("in.png", "-o", "out.png", "--quiet") == ""


def test_closing_line_names_the_picked_preset_and_what_was_left_out():
    pixels = scene(dtype=np.float32)
    pixels[0, :2] = np.nan
    line = on_terminal(save("in.tif", pixels), "-o", "out.tif", "--report", "report.json").rsplit("\x1b[K", 1)[1]
    assert line.startswith(f"in.tif: {load_json('report.json')['options']['preset']} preset, ")
    assert "2 pixels left out" in line
    assert "preset" not in on_terminal("in.tif", "-o", "out.tif", "--preset", "photo")
