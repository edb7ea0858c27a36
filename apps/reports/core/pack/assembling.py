"""From a pack's recorded tables to all of its files."""

from importlib.resources import files as resources

from apps.reports.core.pack.container import GUIDE, fingerprint_of
from apps.reports.core.pack.material import REPORT
from apps.reports.core.pack.recomputing import recompute
from apps.reports.core.pack.report.contents import contents_of
from apps.reports.core.pack.report.typesetting import typeset, typesetting_of
from apps.reports.core.pack.sheets import BadPack, files_of
from apps.reports.core.pack.tables import Figure, Pack


def assemble(pack: Pack) -> dict[str, bytes]:
    """Fills in its figures. Raises BadPack if its tables contradict each other."""
    working = recompute(pack)
    if working.faults:
        raise BadPack(working.faults[0])
    pack.figures = [Figure(subject, name, value) for (subject, name), value in working.figures.items()]
    contents = contents_of(pack)
    pack.matter = [pack.matter[0]._replace(typesetting=typesetting_of(contents))]
    files = files_of(pack)
    guide = resources(__package__).joinpath(GUIDE).read_bytes()
    return {REPORT: typeset(contents, fingerprint_of(files)), GUIDE: guide, **files}
