"""Office files printed by LibreOffice. Each process starts it once, in a new profile, for file after file."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from html import escape
from pathlib import Path

from apps.productions.core.imaging.pool import still_working
from apps.productions.core.imaging.source import MissingProgram, Stored, Unimageable

SECONDS = 180
FILES_A_START = 200  # It keeps a little memory from each.
NEEDS_LIBREOFFICE = "It needs LibreOffice, which is not installed or does not start."
LIBRARIES = {"document": "libswlo.so", "spreadsheet": "libsclo.so", "presentation": "libsdlo.so"}
SETTINGS: dict[str, dict[str, int | str]] = {
    "Common/Security/Scripting": {
        "MacroSecurityLevel": 3,
        "BlockUntrustedRefererLinks": "true",
        "DisableActiveContent": "true",
    },
    "Common/Misc": {"UseLocking": "false"},
    "Recovery/RecoveryInfo": {"Enabled": "false"},
    "Calc/Content/Update": {"Link": 1},  # Never.
    "Writer/Content/Update": {"Link": 0, "Field": "false"},  # Here it is 0 that means never.
    "Writer/Content/Display": {"ShowChangesInMargin": "false"},
    "Calc/Formula/Load": {"OOXMLRecalcMode": 1, "ODFRecalcMode": 1},  # Cells keep the values that were saved.
}
_LIBRARY = 'xmlns:library="http://openoffice.org/2000/library"'

_running: "_Office | None" = None


def can_print(kind: str) -> bool:
    program = shutil.which("soffice")
    return bool(program and Path(program).resolve().with_name(LIBRARIES[kind]).exists())


def to_pdf(native: Stored, *, hidden_content: bool = True) -> bytes:
    global _running
    for _ in range(2):  # It may have left for want of work, or an earlier file may have harmed it.
        if _running and (_running.printed >= FILES_A_START or not _running.is_alive):
            stop()
        is_new = _running is None
        _running = _running or _Office()
        if pdf := _running.print(native, hidden_content):
            return pdf
        if is_new or _running.is_alive:
            break
    raise Unimageable("LibreOffice cannot open it.")


@atexit.register
def stop() -> None:
    global _running
    if _running:
        _running.close()
        _running = None


class _Office:
    def __init__(self) -> None:
        if not (program := shutil.which("soffice")):
            raise MissingProgram(NEEDS_LIBREOFFICE)
        self.printed = 0
        self._folder = Path(tempfile.mkdtemp(prefix="office-"))
        _write_profile(self._folder / "profile" / "user")
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sandbox.py")), str(self._folder), program]
        command += ["--headless", "--norestore", "--nolockcheck", "--nodefault", "--nologo"]
        command += [f"-env:UserInstallation={(self._folder / 'profile').as_uri()}", "macro:///Standard.Imaging.Serve"]
        # None of our secrets, and the same language and zone on every machine.
        environment = {"PATH": os.defpath, "LANG": "en_US.UTF-8", "TZ": "UTC", "SAL_USE_VCLPLUGIN": "svp"}
        environment |= {"HOME": str(self._folder), "TMPDIR": str(self._folder), "IMAGING_FOLDER": self._folder.as_uri()}
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet)
        if not self._await("ready"):
            self.close()
            raise MissingProgram(NEEDS_LIBREOFFICE)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def print(self, native: Stored, hidden_content: bool) -> bytes:
        """Empty if it could not."""
        given, made = self._folder / "in", self._folder / "out.pdf"
        try:
            given.write_bytes(native) if isinstance(native, bytes) else shutil.copyfile(native, given)
            (self._folder / "next").write_text("all\n" if hidden_content else "plain\n")
            (self._folder / "next").rename(self._folder / "order")
            self.printed += 1
            if not self._await("done") and self.is_alive:
                self.close()
                raise Unimageable(f"LibreOffice did not print it in {SECONDS} seconds.")
            return made.read_bytes() if made.exists() else b""
        finally:
            for name in ("in", "out.pdf", "partial.pdf", "done"):
                (self._folder / name).unlink(missing_ok=True)

    def close(self) -> None:
        import psutil

        if self.is_alive:
            with suppress(psutil.Error):
                for process in psutil.Process(self._process.pid).children(recursive=True):
                    process.kill()
            self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _await(self, name: str) -> bool:
        start = beat = time.monotonic()
        while not (self._folder / name).exists():
            if not self.is_alive or (now := time.monotonic()) - start > SECONDS:
                return False
            if now - beat > 2:  # Seldom, as the pool weighs our memory only between two signs of life.
                still_working()
                beat = now
            time.sleep(0.01)
        return True


def _write_profile(user: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, values in SETTINGS.items()
        for name, value in values.items()
    )
    # Without this it takes the profile for unfinished, and writes its own empty macros over ours.
    items += '<item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted">'
    items += "<value>true</value></prop></item>"
    macro = escape(Path(__file__).with_name("office.bas").read_text())
    files = {
        "registrymodifications.xcu": f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>',
        "basic/script.xlc": f'<library:libraries {_LIBRARY}><library:library library:name="Standard" '
        'library:link="false"/></library:libraries>',
        "basic/Standard/script.xlb": f'<library:library {_LIBRARY} library:name="Standard">'
        '<library:element library:name="Imaging"/></library:library>',
        "basic/Standard/Imaging.xba": '<script:module xmlns:script="http://openoffice.org/2000/script" '
        f'script:name="Imaging" script:language="StarBasic">{macro}</script:module>',
    }
    for name, content in files.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{content}')
