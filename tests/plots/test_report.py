import base64
import re
import shutil
from html.parser import HTMLParser

import pytest

from snowball import plots
from snowball.app.cli.main import main
from tests.browsers import BROWSERS, PHONE, launched


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.images, self.text = set(), [], {}, ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.tags.add(tag)
        self.links += [found[key] for key in ("src", "href") if key in found]
        if tag == "img":
            self.images[found["alt"]] = base64.b64decode(found["src"].partition(",")[2]).decode()

    def handle_data(self, data):
        self.text += data


def test_one_page_holds_both_games_and_runs_that_have_not_begun(
    small_run, morris_run, scored, tmp_path, capsys
):
    thinned = small_run.thinned_copy(tmp_path / "<script>$x$ 雪", 4)
    unborn, out = scored("unborn", {}), tmp_path / "page.html"
    shutil.rmtree(unborn / "best")
    runs = [str(path) for path in (thinned.path, morris_run.path, unborn)]
    assert main(["report", *runs, "--out", str(out), "--games", "2"]) == 0
    assert str(out) in capsys.readouterr().out

    page, name = Page(out), thinned.path.name
    shared = ["strength, with its 95% interval", "generation against generation", "step size"]
    assert page.images.keys() == {
        *(f"{run}: {title}" for run in (name, "mills") for title in shared),
        *(f"{name}@4: the worth of a Black {piece}" for piece in ("man", "king")),
        f"{name}: king value",
        f"{name}: diversity",
        "mills@2: the worth of a White piece",
    }
    assert "&lt;script&gt;$x$ 雪: diversity" in page.images[f"{name}: diversity"]
    assert "script" not in page.tags and name in page.text
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert page.text.count("No generation has finished yet") == 1
    assert f"{small_run.log['score'][-1]:.1%}" in page.text


def test_runs_whose_players_cannot_be_read_keep_their_logs_plots(scored, tmp_path):
    runs = [scored(name, {1: 0.5, 2: 0.6}, seed=seed) for seed, name in enumerate("ab")]
    for run in runs:
        (run / "best" / "000004.npz").write_text("damaged")
    page = Page(plots.report(runs, tmp_path / "page.html"))
    assert page.text.count("000004.npz") == 2
    assert len(page.images) == 1 + 2
    for words in ("run (2 runs)", "training games"):
        assert words in page.images["Mean strength, with its 95% interval across runs"]
    assert "CPU seconds" in page.text and page.text.count("not logged") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere is not a run"),
        (["--out", "log.csv"], "must end in .html"),
        (["--out", "missing/page.html"], "cannot write"),
        (["--games", "3"], "must be even"),
        (["--depth", "0"], "depth must be"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(
    small_run, tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    assert main(["report", str(small_run.path), *arguments]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(params=BROWSERS)
def browser(request):
    with launched(request.param) as running:
        yield running


def test_a_phone_can_read_the_plots_the_score_and_the_name(browser, small_run, tmp_path):
    run = small_run.thinned_copy(tmp_path / "a-study-with-a-long-name/strategy.sigma=0.1/seed-12", 4)
    out = tmp_path / "page.html"
    assert main(["report", str(run.path), str(small_run.path), "--out", str(out), "--games", "2"]) == 0
    page = browser.new_page(**PHONE)
    page.goto(out.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for cell in page.locator("td").all():
        assert cell.evaluate("node => node.getBoundingClientRect().right") <= 390
    assert all(text in page.locator("table").last.inner_text() for text in ("seed-12", "%"))
    pictures = page.locator("img").evaluate_all("all => all.map(img => [img.currentSrc, img.clientWidth])")
    assert pictures
    for source, width in pictures:
        svg = base64.b64decode(source.partition(",")[2]).decode()
        scale = width / float(re.search(r'viewBox="0 0 ([0-9.]+)', svg)[1])
        assert scale * min(map(float, re.findall(r"font-size: ([0-9.]+)px", svg))) >= 7
    page.close()
