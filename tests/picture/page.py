"""Steps through an exported page in headless Chromium. Usage: page.py SKEP CHROMIUM"""

import html
import http.server
import json
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

MARKUP = "</script><img src=x onerror=document.title=1><!-- & $& DATA"

# Runs after the page's own script, presses its buttons, and records what each step shows.
DRIVER = """<script>
(async () => {
  const get = id => document.getElementById(id), seen = [];
  for (let more = true; more; get("next").click()) {
    await new Promise(done => setTimeout(done, 300));
    more = !get("next").disabled;
    seen.push({
      caption: get("caption").textContent, values: get("values").textContent,
      alerts: get("alerts").textContent, width: get("picture").naturalWidth,
      svg: decodeURIComponent(get("picture").src), images: document.images.length,
      title: document.title,
    });
  }
  document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
})();
</script>"""


class Listener(http.server.BaseHTTPRequestHandler):
    """Stands for the network: the drawing points here, and nothing may arrive."""

    heard: list[str] = []  # noqa: RUF012

    def do_GET(self) -> None:
        self.heard.append(self.path)
        self.send_error(404)


def write_case(folder: Path, address: str) -> None:
    (folder / "M.mch").write_text(
        f'''MACHINE M VARIABLES n, s INVARIANT n : 0..1 & s : STRING
        INITIALISATION n, s := 0, "plain" OPERATIONS go = n, s := n + 1, "{MARKUP}" END'''
    )
    (folder / "M.visb.ron").write_text('(svg: "d.svg", items: [(id: "t", text: "s")])')
    (folder / "d.svg").write_text(
        f"""<svg width="300" height="80" onload="fetch('{address}/load')">
        <script>fetch('{address}/script')</script><style>@import "{address}/css";</style>
        <image href="{address}/a.png"/><rect style="fill: url({address}/paint)"/>
        <text id="t" y="40"/></svg>"""
    )
    steps = [
        {"name": "$initialise_machine", "description": "First"},
        {"name": "go", "description": MARKUP},
        {"name": "go"},
    ]
    (folder / "t.prob2trace").write_text(json.dumps({"transitionList": steps}))


def browse(chromium: str, file: Path) -> str:
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--virtual-time-budget=20000",
        f"--user-data-dir={file.parent / 'profile'}",
    ]
    command = [chromium, *flags, "--dump-dom", file.as_uri()]
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=180).stdout


def main(skep: str, chromium: str) -> None:
    server = http.server.HTTPServer(("127.0.0.1", 0), Listener)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        write_case(folder, f"http://127.0.0.1:{server.server_port}")
        for output in ["page.html", "still.svg"]:
            render = [skep, "render", "M.mch", "--trace", "t.prob2trace", "-o", output]
            subprocess.run(render, cwd=folder, check=True, capture_output=True)
        page = folder / "page.html"
        page.write_text(page.read_text() + DRIVER)
        found = re.search("SEEN(\\[.*\\])SEEN", browse(chromium, page))
        still = browse(chromium, folder / "still.svg")

    assert found, "the page did not step to its end"
    seen: list[dict[str, Any]] = json.loads(html.unescape(found[1]))
    assert [step["caption"] for step in seen] == ["First", MARKUP, "go"], seen
    assert [MARKUP in step["values"] for step in seen] == [False, True, True], seen
    assert [html.escape(MARKUP) in step["svg"] for step in seen] == [False, True, True], seen
    assert ["violated" in step["alerts"] for step in seen] == [False, False, True], seen
    assert {(step["width"], step["images"], step["title"]) for step in seen} == {(300, 1, "M")}, seen
    assert html.escape(MARKUP) in still and "parsererror" not in still, still
    assert not Listener.heard, Listener.heard
    print("The exported page steps through its pictures, and markup stays text.")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), sys.argv[2])
