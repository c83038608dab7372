import shutil

from hardwon.log.writer import writer_id


def test_a_home_keeps_its_writer_id_and_a_copy_takes_a_new_one(tmp_path):
    (home := tmp_path / "home").mkdir()
    first = writer_id(home)
    assert writer_id(home) == first
    shutil.copytree(home, tmp_path / "copy")
    assert writer_id(tmp_path / "copy") != first
    shutil.copytree(home, tmp_path / "restored")
    home.rename(tmp_path / "old")
    (tmp_path / "restored").rename(home)
    assert writer_id(home) != first
