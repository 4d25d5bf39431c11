"""A screen of its own with one window on it, worked by real mouse and keyboard events."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

WIDTH, HEIGHT = 1280, 720
# Only there to turn a hang into a failure.
PATIENCE_SECONDS = 120


@dataclass
class Desktop:
    program: subprocess.Popen[bytes]
    environment: dict[str, str]
    framebuffer: Path
    window: str = ""

    def xdotool(self, *words: str) -> str:
        command = ["xdotool", *words]
        return subprocess.run(command, env=self.environment, check=False, capture_output=True, text=True).stdout.strip()

    def press(self, *keys: str) -> None:
        self.xdotool("key", *keys)

    def write(self, text: str) -> None:
        self.xdotool("type", "--", text)

    def answer(self, text: str) -> None:
        self.write(text)
        self.press("Return")

    def command(self, words: str) -> None:
        self.press("ctrl+k")
        self.answer(words)

    def click(self, x: int, y: int) -> None:
        self.xdotool("mousemove", str(x), str(y), "click", "1")

    def title(self) -> str:
        return self.xdotool("getwindowname", self.window)

    def find(self, colour: str) -> tuple[int, int] | None:
        """The middle of what has this colour on the screen, such as `ff0000`."""
        pixels = self.framebuffer.read_bytes()[-4 * WIDTH * HEIGHT :]
        found = [match.start() // 4 for match in re.finditer(re.escape(bytes.fromhex(colour)[::-1]), pixels)]
        if not found:
            return None
        return sum(at % WIDTH for at in found) // len(found), sum(at // WIDTH for at in found) // len(found)

    def wait(self, what: str, is_so: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_so():
            assert self.program.poll() is None, f"the program ended before {what}"
            assert time.monotonic() < deadline, f"gave up waiting until {what}"
            time.sleep(0.2)


@contextmanager
def running(process: subprocess.Popen[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    with process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def opened(command: list[str], folder: Path) -> Iterator[Desktop]:
    """Runs a program in `folder`, which also takes its settings."""
    size = f"{WIDTH}x{HEIGHT}x24"
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", size, "-fbdir", str(folder), "-nolisten", "tcp", "-noreset"]
    with running(subprocess.Popen(server, stdout=subprocess.PIPE)) as screen:
        assert screen.stdout
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "WINIT_X11_SCALE_FACTOR": "1",
        }
        with running(subprocess.Popen(command, cwd=folder, env=environment)) as program:
            desktop = Desktop(program, environment, folder / "Xvfb_screen0")
            search = ["search", "--onlyvisible", "--name", "Skep"]
            desktop.wait("the window is open", lambda: desktop.xdotool(*search))
            desktop.window = desktop.xdotool(*search)
            desktop.xdotool("windowmove", desktop.window, "0", "0", "windowfocus", "--sync", desktop.window)
            yield desktop
