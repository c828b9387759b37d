import shutil

import pytest
from pose_examples import hand, scored

from hand_pose_ros.evaluation.report import render_report

MARKUP = '"><b id="bold">&amp;</b><!--'
ERRORS = [{15: 60, 16: 50, 40: 30}.get(index, 1) for index in range(60)]
TRUE = [[hand()]] * 60


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=path, args=["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, which must load nothing else and raise no error."""
    page, requests, errors = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    file = tmp_path / "report.html"

    def show(*runs, title="take", facts=None):
        file.write_text(render_report(runs, title=title, facts=facts or {}), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert not errors


def test_two_runs_stand_side_by_side_with_curves_and_their_worst_frames(show):
    first = scored([[hand((0, 0, error))] for error in ERRORS], TRUE, name="old", pictures=2)
    second = scored([[]] + [[hand((0, 0, 2))]] * 59, TRUE, name="new", pictures=2)
    page = show(first, second)
    row = page.locator("#summary tr", has_text="Mean fingertip error")
    assert row.locator("td").all_inner_texts() == ["3.3 mm", "2.0 mm"]
    assert row.locator(".better").inner_text() == "2.0 mm"
    assert page.locator("#curves .series").count() == 10
    assert page.locator("#curves .series").first.bounding_box()["width"] > 200
    for title in ("Error against distance", "Error against time"):
        assert page.get_by_role("img", name=title).is_visible()
    assert page.locator("#worst figcaption").all_inner_texts()[:3] == [
        "Frame 15: a joint 60.0 mm off",
        "Frame 40: a joint 30.0 mm off",
        "Frame 0: a hand missed",
    ]
    page.locator("#worst image").evaluate_all("all => Promise.all(all.map(one => one.decode()))")


def test_names_that_hold_html_stay_text(show):
    runs = [scored([[hand((1, 0, 0))]], TRUE, name=MARKUP, pictures=1) for _ in range(2)]
    page = show(*runs, title=MARKUP, facts={"Topics": MARKUP})
    assert page.locator("#bold").count() == 0
    assert page.title() == page.locator("h1").inner_text() == f"Hand tracking: {MARKUP}"
    assert page.locator("dd").inner_text() == MARKUP


def test_without_truth_it_shows_steadiness_and_the_largest_jump(show):
    page = show(scored([[hand((0, 0, error))] for error in ERRORS], pictures=1))
    assert page.get_by_role("img", name="Jitter against time").is_visible()
    assert page.locator("#curves, #joints").count() == 0
    assert "a jump of" in page.locator("#worst figcaption").inner_text()


@pytest.mark.parametrize("true", [None, TRUE, [[]] * 3], ids=["unlabelled", "missed", "empty"])
def test_a_run_that_found_nothing_still_has_a_report(show, true):
    page = show(scored([[]] * 3, true, pictures=4))
    assert "0.0%" in page.locator("#summary tr", has_text="Frames with a hand").inner_text()
