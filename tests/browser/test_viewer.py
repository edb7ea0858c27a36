"""A document is hostile input, in every view."""

import select
import socket
from email.message import EmailMessage

from playwright.sync_api import expect

from tests.browser.office import press, wait_until_saved
from tests.ingest.pictures import pdf, saved, scan


def hostile_message(far):
    markup = f"""<html><head>
      <link rel="stylesheet" href="{far}/style.css"><link rel="preconnect" href="{far}">
      <meta http-equiv="refresh" content="0;url={far}/moved"><style>@import "{far}/more.css";</style>
      <script src="{far}/script.js"></script><script>top.ran = true; alert(1)</script>
      </head><body onload="top.ran = true" background="{far}/ground.png">
      <p style="color: red; background: url({far}/paper.png)">The pipeline <b>leak</b> is worse.</p>
      <img src="{far}/pixel.gif" onerror="top.ran = true"><img src="cid:chart">
      <iframe src="{far}/frame"></iframe><a href="{far}/link">Read more</a>
      </body></html>"""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "a@example.com", "b@example.com", "Pipeline leak"
    message.set_content(markup, subtype="html")
    message.add_related(saved(scan(""), "PNG"), "image", "png", cid="<chart>")
    message.add_attachment(pdf("The survey"), "application", "pdf", filename="survey.pdf")
    return bytes(message)


def test_a_message_runs_nothing_and_requests_nothing_and_its_family_follows(case, new_page):
    with socket.create_server(("127.0.0.1", 0)) as sender:
        (case.folder / "mail.eml").write_bytes(hostile_message(f"http://127.0.0.1:{sender.getsockname()[1]}"))
        case.run("load", case.folder / "mail.eml")
        page, requests, dialogs = new_page(), [], []
        page.context.on("request", lambda request: requests.append(request.url))
        page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
        case.sign_in(page, "sam", "supervisor")
        review = case.api("sam").post("reviews/", json={"name": "Leaks", "request": "pipeline leak", "certify": False})

        page.goto(f"{case.home}reviews/{review.json()['id']}/code/")
        expect(page.locator(".document-text")).to_contain_text("The pipeline leak is worse.")
        page.keyboard.press("v")
        frame = page.frame_locator(".document iframe")
        expect(frame.locator("p")).to_have_css("color", "rgb(255, 0, 0)")
        expect(frame.locator("img[src^='data:']")).to_have_js_property("naturalWidth", 1300)
        frame.get_by_text("Read more").click()

        # The keys still work from inside the frame.
        press(page, "r")
        while page.inner_text(".document h2") != "survey.pdf":
            press(page, "n")
        expect(page.locator(".family li").first).to_contain_text("Yes")
        expect(page.locator(".pages img")).to_have_js_property("naturalWidth", 1500)
        wait_until_saved(page)

        assert (page.evaluate("window.ran"), dialogs) == (None, [])
        assert [url for url in requests if not url.startswith((f"{case.site.url}/", "data:"))] == []
        assert select.select([sender], [], [], 0)[0] == []
