import pytest

from apps.ingest.core.limits import Unreadable
from apps.ingest.core.loadfiles.volumes import Folder


def test_a_file_of_another_volume_is_not_taken_from_this_one(tmp_path):
    (tmp_path / "VOL001" / "TEXT").mkdir(parents=True)
    (tmp_path / "VOL001" / "TEXT" / "0001.txt").touch()
    volume = Folder(tmp_path / "VOL001")
    assert volume.find("D:\\out\\vol001\\TEXT\\0001.txt", "DATA") == "TEXT/0001.txt"
    with pytest.raises(Unreadable, match="not in the volume"):
        volume.find("D:\\out\\VOL002\\TEXT\\0001.txt", "DATA")
