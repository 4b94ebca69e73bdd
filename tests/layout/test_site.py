"""The site in Chromium, opened from file://."""

import json
import os
import re
import shutil
from importlib import import_module

import pytest
from command import needs_libclang
from pages import HOSTILE, SHAPES, layout, package

pytestmark = needs_libclang

DESKTOP, PHONE = 1280, 320
LONG_NAME = "SHAPE_" + "RAYTRACING_ACCELERATION_STRUCTURE_" * 2 + "DESC"
# WebDriver's codes.
TAB, ENTER, ESCAPE, END, LEFT, RIGHT, DOWN = "\ue004\ue007\ue00c\ue010\ue012\ue014\ue015"


class Browser:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder
        self.run = driver.execute_script

    def open(self, page, width=DESKTOP, scheme="light", scripts=True):
        command = self.driver.execute_cdp_cmd
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width == PHONE}
        command("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        command("Emulation.setEmulatedMedia", {"features": features})
        command("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self.driver.get("about:blank")
        self.driver.get(f"{self.folder.as_uri()}/site/{page}")

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        (found,) = self.all(selector)
        return found

    def press(self, *keys):
        import_module("selenium.webdriver").ActionChains(self.driver).send_keys(*keys).perform()

    def wait(self, condition):
        waits = import_module("selenium.webdriver.support.wait")
        return waits.WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def wait_for_page(self, ending):
        self.wait(lambda: self.driver.current_url.endswith(ending))
        self.wait(lambda: self.run("return document.readyState") == "complete")

    def search(self, query):
        self.press("/", query)
        self.wait(self.one(".found").is_displayed)
        return [result.text.split("\n")[0] for result in self.all("[role=option]")]

    def clipboard(self):
        return self.run("return (window.clipboard ?? navigator.clipboard).readText()")

    def language(self):
        return self.one("[role=tabpanel]:not([hidden])").get_attribute("id")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my 図 #1")
    body = "".join(f"/** {text} */\nint f{i};\n" for i, text in enumerate(HOSTILE))
    more = f"struct {LONG_NAME} {{ SHAPE {'Long' * 20}; }};\nstruct HOSTILE {{\n{body}}};"
    header = "<img src=x onerror=attacked=1>.h"
    (folder / header).write_text(SHAPES + more)
    types = {"HOSTILE": {"description": " ".join(HOSTILE)}}
    (folder / "words.json").write_text(json.dumps({"version": 1, "types": types}))
    layout(folder, header, "--descriptions", "words.json", "--format", "html", "-o", "site")
    (folder / "go.txt").write_text(layout(folder, header, "SHAPE", "--lang", "go").stdout)
    return folder


@pytest.fixture(scope="module")
def driver():
    programs = shutil.which("chromium"), shutil.which("chromedriver")
    if not all(programs):
        pytest.skip("no chromium and chromedriver on PATH")
    webdriver = package("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    options.add_argument("--headless")
    options.add_argument("--disable-dev-shm-usage")
    # The site must need no network, and the browser is to use none.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as driver:
        permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
        driver.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})
        yield driver


@pytest.fixture
def browser(driver, folder):
    yield Browser(driver, folder)
    driver.execute_script("localStorage.clear()")
    assert [entry for entry in driver.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_search_by_keyboard(browser):
    browser.open("index.html")
    assert browser.search("shape") == ["SHAPE", "SHAPE_KIND", "SHAPE_POINT", LONG_NAME]
    browser.press(DOWN, DOWN, ENTER)
    browser.wait_for_page("/types/SHAPE_POINT.html")

    assert browser.search("point sha") == ["SHAPE_POINT"]
    browser.press(ESCAPE)
    assert not browser.one(".found").is_displayed()


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("shape_alias", "SHAPE.html"),
        ("filled", "SHAPE.html#m.Box.Filled"),
        ("SHAPE_DOT", "SHAPE_KIND.html#m.SHAPE_DOT"),
    ],
)
def test_search_finds_aliases_and_members(browser, query, page):
    browser.open("types/HOSTILE.html", PHONE)
    browser.search(query)
    browser.one("[role=option]").click()
    browser.wait_for_page(page)
    assert len(browser.all("tr:target")) == page.count("#")


def test_search_says_when_nothing_matches(browser):
    browser.open("index.html")
    assert browser.search("(.*") == []
    assert browser.one("[role=status]").text == "Nothing matches."


def test_tabs_and_copy_by_keyboard(browser, folder):
    browser.open("types/SHAPE.html")
    assert len(browser.all("[role=tab]")) == 12
    for _ in range(20):
        browser.press(TAB)
        if browser.driver.switch_to.active_element.aria_role == "tab":
            break
    assert browser.language() == "c"
    browser.press(LEFT)
    assert browser.language() == "ironhsp"
    browser.press(END, RIGHT * 6)
    assert browser.language() == "go"

    browser.press(TAB, ENTER)
    browser.wait(lambda: browser.one("#go .copy").text == "Copied")
    assert browser.clipboard() == (folder / "go.txt").read_text()


def test_copy_where_plain_http_gives_no_clipboard(browser):
    browser.open("types/SHAPE_POINT.html#python")
    browser.run(
        "window.clipboard = navigator.clipboard;"
        "Object.defineProperty(navigator, 'clipboard', {value: undefined})"
    )
    browser.one("#python .copy").click()
    code = browser.one("#python code").get_attribute("textContent")
    assert browser.clipboard().rstrip() == code.rstrip()


def test_language_is_remembered_unless_the_address_names_one(browser):
    browser.open("types/SHAPE.html")
    browser.one("#tab-rust").click()
    browser.one(".type a[href='SHAPE_POINT.html']").send_keys(ENTER)
    browser.wait_for_page("SHAPE_POINT.html")
    assert browser.language() == "rust"
    browser.open("types/SHAPE.html#zig")
    assert browser.language() == "zig"


def test_without_scripts_every_definition_shows(browser):
    browser.open("types/SHAPE.html", scripts=False)
    assert [code.is_displayed() for code in browser.all("pre")] == [True] * 12
    assert not browser.one(".search").is_displayed()


def test_byte_maps_are_to_scale_and_side_by_side(browser):
    browser.open("types/SHAPE.html")
    wide, narrow = (figure.rect for figure in browser.all("figure"))
    assert wide["y"] == narrow["y"]
    assert wide["x"] + wide["width"] < narrow["x"]

    # Each block's label, first bit and width in bits, measured against the ruler.
    blocks = browser.run("""
        const map = document.querySelector("[data-target=x86]");
        const byte = map.querySelector(".ruler b + b").getBoundingClientRect();
        const bits = (pixels) => Math.round(pixels * 8 / byte.width);
        return [...map.querySelectorAll(".row span")].map((block) => {
          const { left, width } = block.getBoundingClientRect();
          const start = block.parentNode.firstChild.textContent * 8 + bits(left - byte.left);
          const label = block.className == "padding" ? "" : block.firstChild.textContent;
          return [label, start, bits(width)];
        });""")
    assert blocks == [
        *(["Layer", 0, 8], ["", 8, 24], ["Points", 32, 32], ["Kind", 64, 32], ["", 96, 32]),
        *(["Radius", 128, 64], ["Box.Width", 128, 32], ["Box.Filled", 160, 8], ["", 168, 24]),
        *(["Red", 192, 5], ["Green", 197, 6], ["", 203, 21]),
        *(["Name", 224, 32], ["Name", 256, 64], ["Name", 512, 8], ["", 520, 56]),
    ]


def test_block_leads_to_its_field(browser):
    browser.open("types/SHAPE.html")
    browser.one("[data-target=x64] [title^=Kind]").click()
    assert browser.one("tr:target th").text == "Kind"


@pytest.mark.parametrize("page", ["index", "types/SHAPE", "types/SHAPE_KIND", f"types/{LONG_NAME}"])
def test_page_fits_a_phone(browser, page):
    browser.open(f"{page}.html", PHONE)
    assert browser.run("return document.documentElement.scrollWidth") == PHONE
    for sheet in browser.all(".sheet"):
        assert sheet.get_property("scrollWidth") == sheet.get_property("clientWidth")


def luminance(colour):
    """As WCAG 2 defines it."""
    channels = [float(number) / 255 for number in re.findall(r"[\d.]+", colour)[:3]]
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_of_wcag_aa(browser, scheme):
    browser.open("types/SHAPE.html", scheme=scheme)
    page = browser.run("return getComputedStyle(document.body).backgroundColor")
    assert (luminance(page) < 0.5) == (scheme == "dark")
    pairs = browser.run("""
        const behind = (part) => {
          const colour = getComputedStyle(part).backgroundColor;
          return colour.startsWith("rgba") ? behind(part.parentNode) : colour;
        };
        return [...document.body.querySelectorAll("*")]
          .filter((part) => part.textContent)
          .map((part) => [getComputedStyle(part).color, behind(part)]);""")
    for pair in set(map(tuple, pairs)):
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


@pytest.mark.parametrize("page", ["index.html", "types/HOSTILE.html"])
def test_hostile_text_runs_nothing(browser, page):
    browser.open(page)
    for tab in browser.all("[role=tab]"):
        tab.click()
    assert browser.search("hostile") == ["HOSTILE"]
    assert "<img src=x onerror=attacked=1>.h" in browser.one("[role=option]").text
    assert " ".join(HOSTILE) in browser.one("main").get_attribute("textContent")
    assert browser.run("return window.attacked") is None
    assert len(browser.all("img")) == 1  # the icon
