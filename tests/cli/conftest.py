from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _known_leaks(monkeypatch):
    suppressions = Path(__file__).with_name("leaks.supp")
    monkeypatch.setenv("LSAN_OPTIONS", f"suppressions='{suppressions}':print_suppressions=0", prepend=":")
