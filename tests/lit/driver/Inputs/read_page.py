"""Prints the data of --explain's page, after checking that no text of the input became markup."""

import json
import sys
from html.parser import HTMLParser
from pathlib import Path


class Page(HTMLParser):
    scripts = 0

    def handle_starttag(self, tag, attributes):
        assert not {"src", "href"} & dict(attributes).keys(), tag
        self.scripts += tag == "script"

    def handle_data(self, text):
        if text.lstrip().startswith('{"input"'):
            assert "<" not in text
            self.data = json.loads(text)


page = Page()
page.feed(Path(sys.argv[1]).read_text("utf-8"))
assert page.scripts == 2
for function in page.data["functions"]:
    print("function", function["name"])
    for text, origin, _, line, vgprs, *_ in function["rows"]:
        print(f"origin={origin} line={line} vgprs={vgprs} {text}")
for file in page.data["files"].values():
    print("file", file["path"], file["found"], ascii(file["lines"]))
