import directrix as drx
import pytest


def test_tune_stores_a_table(tmp_path, monkeypatch):
    monkeypatch.setenv("DRX_CACHE_DIR", str(tmp_path))
    device = drx.Device()
    with pytest.raises(drx.InvalidArgumentError, match="no kind 'tiles'"):
        device.tune("tiles")
    device.tune("memory", software=True)
    (stored,) = (tmp_path / "tuning").iterdir()
    assert "\nmemory - " in stored.read_text()
