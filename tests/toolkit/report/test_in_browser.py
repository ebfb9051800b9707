import shutil

import pytest
from click.testing import CliRunner

from clustevo.cli import main
from shapes import blobs, marked

pytestmark = pytest.mark.browser

NAMES = ["<script>document.title=1</script>", "$x^$ <img src=x>"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.mark.parametrize("width", [390, 1200])
@pytest.mark.parametrize("command", ["cluster --constraints", "constrained -k 3"])
def test_the_report_shows_whole_and_offline(browser, tmp_path, monkeypatch, command, width):
    monkeypatch.chdir(tmp_path)
    X, truth = blobs(90)
    rows = "".join(f"<b>{row}</b>,{x},{y}\n" for row, (x, y) in enumerate(X))
    (tmp_path / "data.csv").write_text(f"id,{','.join(NAMES)}\n{rows}")
    pairs = marked(truth, 60, flip=0.1)[0]
    links = (f"{a},{b},{kind}\n" for kind in pairs for a, b in pairs[kind])
    (tmp_path / "pairs.csv").write_text("".join(links))
    name, *options = command.split()
    arguments = [name, "data.csv", *options, "pairs.csv", "--id", "id", "--out", "out"]
    assert CliRunner().invoke(main, arguments).exit_code == 0

    page, requests, complaints = browser.new_page(viewport={"width": width, "height": 900}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", complaints.append)
    page.goto(address := (tmp_path / "out/report.html").as_uri())

    assert (requests, complaints) == ([address], [])
    assert page.inner_text("h1") == "Found 3 clusters of 30, 30 and 30 rows."
    assert page.locator("h2").first.inner_text() == "What each cluster is"
    assert page.locator(".cluster").first.bounding_box()["y"] < 900
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("script").count() == 0
    assert all(text in page.inner_text("body") for text in [*NAMES, "</b>"])
