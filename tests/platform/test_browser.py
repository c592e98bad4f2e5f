"""The main job in Chromium, from the one-time link to a candidate's scores, against real workers."""

import csv
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from apps.demo.content import simulated_bank
from forcedchoice.simulation import SimulationOptions, simulate
from forcedchoice.tables import bank_columns, form_from_table, read_table, response_columns, write_table

CHROMIUM = shutil.which("chromium")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE = 180_000

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on the path")


@pytest.fixture
def page(server):
    """Fails the test on any script error, blocked or failed load, or request to another host."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page = browser.new_page(base_url=server.address)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        ours = (server.address, "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
        yield page
        browser.close()
    assert faults == []


def click(page, name):
    main = page.get_by_role("main")
    main.get_by_role("link", name=name).or_(main.get_by_role("button", name=name)).first.click()


def upload(page, path):
    page.locator("input[type=file]").set_input_files(path)
    click(page, "Upload and preview")
    page.wait_for_url("**/uploads/*/")


def download(page, menu, link, path):
    click(page, menu)
    with page.expect_download() as started:
        page.locator(f".dropdown-menu.show a[href*='{link}']").first.click()
    started.value.save_as(path)
    return path


def charts_drawn(page):
    page.locator(".chart").first.wait_for()
    expect(page.locator(".chart-plot:not(:has(.main-svg))")).to_have_count(0, timeout=PATIENCE)


def go_home(page):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Overview").click()


def test_from_item_bank_to_scores(server, page, tmp_path):
    page.goto(server.setup_path)
    page.get_by_label("Username").fill("ada")
    for field in page.locator("input[type=password]").all():
        field.fill("a long enough password")
    click(page, "Create the account")
    expect(page.get_by_role("button", name="Explore a demo project")).to_be_visible()
    click(page, "New project")
    page.get_by_label("Name").fill("Graduates <2027>")
    click(page, "Create the project")

    write_table(bank_columns(simulated_bank(np.random.default_rng(3))), tmp_path / "bank.xlsx")
    click(page, "Upload an item bank")
    upload(page, tmp_path / "bank.xlsx")
    click(page, re.compile(r"Import$"))
    page.wait_for_url("**/banks/*/")

    click(page, "Assemble a form")
    page.locator("[name=blocks]").fill("25")
    page.get_by_role("button", name="Assemble", exact=True).click()
    page.wait_for_url(re.compile(r"/forms/\d+/$"))
    charts_drawn(page)
    form = form_from_table(read_table(download(page, "Download", "download", tmp_path / "form.csv"))).value
    assert len(form.blocks) == 25

    people = simulate(form, SimulationOptions(people=300))
    write_table(response_columns(form, people.responses, "graded"), tmp_path / "answers.csv")
    click(page, "Upload responses")
    upload(page, tmp_path / "answers.csv")
    expect(page.get_by_text("more like me").first).to_be_visible()
    click(page, re.compile(r"Import$"))
    page.wait_for_url(re.compile(r"/response[^/]*/\d+/$"))

    go_home(page)
    click(page, "Fit the model")
    click(page, "Start the fit")
    charts_drawn(page)
    overview = page.url
    for address in [tab.get_attribute("href") for tab in page.locator(".tabs a").all()]:
        assert page.goto(address).ok
        expect(page.locator(".chart-plot:not(:has(.main-svg))")).to_have_count(0, timeout=PATIENCE)
    page.goto(overview)
    scores = list(csv.DictReader(download(page, "Download", "scores", tmp_path / "scores.csv").open()))
    for trait, truth in zip(form.traits, people.true_scores.T, strict=True):
        assert np.corrcoef([float(row[trait]) for row in scores], truth)[0, 1] > 0.75

    go_home(page)
    click(page, "Freeze as a scoring key")
    click(page, "Freeze the key")
    click(page, "Score a file")
    upload(page, tmp_path / "answers.csv")
    click(page, re.compile(r"Import$"))
    page.get_by_role("row").get_by_role("link", name="1", exact=True).click()
    first_trait = page.get_by_role("row", name=form.traits[0])
    expect(first_trait).to_contain_text(f"{abs(float(scores[0][form.traits[0]])):.2f}")
