import email
import email.policy
import re
import threading
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from django.test import Client

from apps.matters.invitations import password_link
from benchmarks.site import free_port
from reviewplatform.security import mail_settings
from tests.matters.signin.steps import NEW_PASSWORD, is_in, sign_in


@pytest.fixture
def inbox(settings, monkeypatch):
    received, port = [], free_port()

    async def keep(server, session, envelope):
        received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    monkeypatch.setenv("REVIEWPLATFORM_MAIL_URL", f"smtp://127.0.0.1:{port}")
    for name, value in {**mail_settings(""), "CAN_MAIL": True, "PUBLIC_URL": "http://review.example"}.items():
        setattr(settings, name, value)
    server = Controller(SimpleNamespace(handle_DATA=keep), "127.0.0.1", port, server_hostname="mail", ready_timeout=60)
    server.start()
    yield received
    server.stop()


def ask(who):
    page = Client().post("/sign-in/forgotten/", {"who": who}, follow=True)
    for thread in threading.enumerate():
        if thread.name == "mail":
            thread.join()
    return re.search(r'class="notice.*?>(.*?)<', page.text)[1]


def test_a_mailed_link_sets_the_password_once_and_says_nothing_of_who_exists(rae, inbox, settings, caplog):
    browser, admins_link = sign_in().client, password_link(rae)
    assert ask("RAE@firm.example") == ask("nobody@firm.example") == ask("rae")
    assert [message["To"] for message in inbox] == ["rae@firm.example"] * 2
    links = [re.search(r"http://review.example(/welcome/\S+)", message.get_content())[1] for message in inbox]
    assert (is_in(browser), Client().get(admins_link).status_code) == (True, 200)
    assert Client().post(links[0], NEW_PASSWORD).url == "/matters/acme/"
    assert [Client().get(link).status_code for link in [*links, admins_link]] == [404] * 3
    assert not is_in(browser)

    settings.EMAIL_PORT = free_port()
    assert ["on its way" in ask("rae") for _ in range(3)] == [True, True, False]
    assert "could not be mailed" in caplog.text


def test_without_mail_the_page_sends_people_to_an_admin(rae, mailoutbox):
    assert "Ask a site admin" in Client().post("/sign-in/forgotten/", {"who": "rae"}).text
    assert mailoutbox == []
