import json
from itertools import count

from tests.browser.office import accept

_numbers = count(1)


class Case:
    """A matter of its own on a site that other tests share. Users' names are shared too; ids do not start at 1."""

    def __init__(self, site):
        self.site, self.slug = site, f"case{next(_numbers)}"
        self.home = f"{site.url}/matters/{self.slug}/"
        self.folder = site.folder / self.slug
        self.folder.mkdir()
        site.admin.post("matters/", json={"name": self.slug}).raise_for_status()

    def run(self, command, *arguments):
        """run("verify") runs the command on this matter."""
        return self.site.run(command, self.slug, *arguments)

    def load(self, rows):
        """Each row is a document, such as {"id": "a", "text": "some words"}."""
        (table := self.folder / "mail.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        self.run("load", table)

    def sign_in(self, page, name, role="reviewer"):
        """Returns the page, at the matter's home. It ends the user's other sessions."""
        accept(page, self.site.add_user(name, self.slug, role)).goto(self.home)
        return page

    def api(self, name, role=None):
        """With a role, they first join the matter."""
        if role:
            self.site.add_user(name, self.slug, role)
        return self.site.api(name, self.slug)
