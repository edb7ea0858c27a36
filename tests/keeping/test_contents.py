import re
from pathlib import Path

import pytest
from django.apps import apps as registry
from django.db.models import CharField

import apps
from apps.matters import keys
from apps.workspace.keeping import contents
from tests.keeping import making


def test_every_table_is_carried_or_declared_left_out():
    labels = {model._meta.label for model in registry.get_models(include_auto_created=True)}
    assert {*contents.PASSING, *contents.OF_THE_SITE, *contents.FILE_NAMES, *keys.LOCAL} <= labels
    carried = contents.matter_tables()  # It raises if tables refer to each other in a circle.
    assert {table._meta.label for table in carried} == labels - {*contents.PASSING, *contents.OF_THE_SITE}
    for table in carried:
        name = table._meta.label
        assert contents.path_to_matter(table) is not None, f"{name} leads to no matter: declare it in contents.py."
        assert keys.keeps_keys(table) or name in keys.LOCAL or not keys.is_counted(table), name
        for field in contents.references(table):
            assert field.related_model in carried or field.related_model._meta.label == "matters.User", field


def test_every_kind_of_file_that_the_source_names_is_carried_or_declared_left_out():
    text = "".join(path.read_text() for path in Path(apps.__file__).parent.rglob("*.py"))
    inner = {*contents.CARRIED, *contents.BACKED_UP, *contents.DERIVED, *contents.TEMPORARY}
    for folder, known in (("matter.folder", inner), ("DATA_FOLDER", {*contents.SITE_CARRIED, *contents.SITE_LEFT})):
        named = {name for name in re.findall(rf'{folder} / f?"([^"]+)"', text) if not name.endswith(".lock")}
        assert len(named) > 3 and named <= known, f"Declare in contents.py: {named - known}"


def test_names_of_queues_have_room_for_the_longest_keys():
    side = f"side-{keys.HIGHEST}"
    for label, name in (("coding.Decision", f"review:{keys.HIGHEST}/{side}"), ("queues.Assignment", side)):
        field = registry.get_model(label)._meta.get_field("queue")
        assert isinstance(field, CharField) and field.max_length >= len(name)


def test_the_fixtures_of_a_release_are_never_remade(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "FIXTURES", tmp_path)
    (kept := tmp_path / "1.0.site.tar.xz").write_bytes(b"as released")
    with pytest.raises(SystemExit, match=r"1\.0\.site\.tar\.xz exists"):
        making.make("1.0", tmp_path)
    assert list(tmp_path.glob("1.0.*")) == [kept] and kept.read_bytes() == b"as released"
