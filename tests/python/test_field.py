"""`Field`: its parts, its bytes and its file."""

import errno
import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import QUICK, scene

import sfumato


@pytest.fixture(scope="module")
def field():
    return sfumato.unshade(scene(), preset="mri", dark=0.01, **QUICK).field


def test_parts():
    result = sfumato.unshade(scene(channels=3), preset="microscopy", dark=[0.01, 0.02, 0.03], **QUICK)
    field = result.field
    assert (field.model, field.transfer, field.detail, field.axes) == ("multiplicative", "linear", None, None)
    assert_allclose(np.exp(field.values), result.shading, rtol=1e-5)
    assert_allclose(field.dark, [[[0.01, 0.02, 0.03]]], rtol=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        field.values[0] = 0


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bytes(field, kind):
    twin = sfumato.Field.from_bytes(kind(field.to_bytes()))
    assert repr(twin) == repr(field)
    assert_array_equal(twin.values, field.values, strict=True)
    assert_array_equal(twin.dark, field.dark, strict=True)


def test_pickles_through_its_bytes(field):
    assert field.to_bytes() in pickle.dumps(field)
    assert pickle.loads(pickle.dumps(field)).to_bytes() == field.to_bytes()


def test_other_data_is_refused(field):
    data = field.to_bytes()
    for bad in (b"", b"not a field at all", data[:-1], data + b"\0", data[:60] + bytes([data[60] ^ 1]) + data[61:]):
        with pytest.raises(ValueError, match=r"^field "):
            sfumato.Field.from_bytes(bad)
    with pytest.raises(TypeError, match=r"^data "):
        sfumato.Field.from_bytes(12)
    with pytest.raises(TypeError, match="comes from unshade"):
        sfumato.Field(np.ones((4, 4)))


@pytest.mark.parametrize("kind", [str, lambda path: path])
def test_save_and_load(field, kind, tmp_path):
    path = tmp_path / "light.field"
    field.save(kind(path))
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == sfumato.Field.load(kind(path)).to_bytes() == field.to_bytes()


def test_saving_again_keeps_links_and_permissions(field, tmp_path):
    path, link = tmp_path / "light.field", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    field.save(link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777, path.read_bytes()) == (True, 0o600, field.to_bytes())


def test_failed_save_leaves_the_old_file(field, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left")

    path = tmp_path / "light.field"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"No space left.*light\.field"):
        field.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_bad_paths_are_named(field, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing/light\.field"):
        field.save(tmp_path / "missing" / "light.field")
    with pytest.raises(OSError, match="regular file"):
        field.save(tmp_path)
