"""Which folder of a tree of mailboxes names the custodian. As a rule it is the first."""

import re

MAIL_FOLDERS = {
    *("inbox", "outbox", "sent", "sentitems", "sentmail", "sentmessages", "drafts", "deleteditems", "trash"),
    *("junkemail", "alldocuments", "allmail", "cur"),
}
WRAPPERS = {
    *("maildir", "mail", "mails", "email", "emails", "mailbox", "mailboxes", "custodians", "collection", "export"),
    *("data", "users", "home", "topofpersonalfolders", "topofinformationstore", "topofoutlookdatafile"),
}
UNNAMED_MAILBOXES = {"outlook", "outlookdatafile", "archive", "backup", "allmailincludingspamandtrash"}


class Tree:
    """Learns a tree's shape from the folders of its files, in constant memory. Level 0 is what was loaded."""

    def __init__(self, name: str) -> None:
        self.name = re.sub(r"(\.(zip|7z|tar|tgz|gz|bz2|xz))+$", "", name, flags=re.IGNORECASE)
        self.first: list[str] = [self.name]  # The first folder seen at each level.
        self.forks: set[int] = set()  # Levels with more than one folder.
        self.mail_levels: set[int] = set()
        self._seen: str | None = None  # Files come a folder at a time, so the last one is worth remembering.
        self._asked: tuple[str | None, str] = (None, "")

    def see(self, path: str) -> None:
        if (parent := path.rpartition("/")[0]) == self._seen or "__MACOSX" in (folders := self._folders(path)):
            return
        self._seen, self._asked = parent, (None, "")
        self.first += folders[len(self.first) :]
        for level, folder in enumerate(folders):
            if folder != self.first[level]:
                self.forks.add(level)
            if _plain(folder) in MAIL_FOLDERS:
                self.mail_levels.add(level)

    def custodian_of(self, path: str) -> str:
        if (parent := path.rpartition("/")[0]) != self._asked[0]:
            folders, level = [folder for folder in self._folders(path) if folder != "__MACOSX"], self._level()
            self._asked = (parent, folders[level] if 0 <= level < len(folders) else "")
        return self._asked[1]

    def _level(self) -> int:
        fork = min(self.forks, default=len(self.first))
        if self.mail_levels and min(self.mail_levels) <= fork:
            # One person's mailbox: theirs is the nearest real name above its Inbox.
            level = min(self.mail_levels) - 1
            while level >= 0 and _plain(self.first[level]) in WRAPPERS:
                level -= 1
            return level
        if self.mail_levels:
            return fork
        level = 1
        while level < fork and _plain(self.first[level]) in {*WRAPPERS, _plain(self.name)}:
            level += 1
        return level

    def _folders(self, path: str) -> list[str]:
        return [self.name, *(part for part in path.split("/")[:-1] if part not in ("", ".", ".."))]


def owner_of(mailbox: str) -> str:
    """Whom a mailbox file is named after, if it does not bear a folder's or a program's name."""
    named = re.fullmatch(r"(.+)\.(pst|ost|mbox)", mailbox, re.IGNORECASE)
    return named[1] if named and _plain(named[1]) not in MAIL_FOLDERS | WRAPPERS | UNNAMED_MAILBOXES else ""


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
