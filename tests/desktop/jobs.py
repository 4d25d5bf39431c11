"""Mends a machine, keeps a regression test and presents a drawing, in the real window. Usage: jobs.py SKEP"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from desktop import PATIENCE_SECONDS, Desktop, opened

# `levl` is a typo, and adding 2 is a bug.
TANK = """MACHINE Tank
VARIABLES level
INVARIANT level : 0..3
INITIALISATION level := 0
OPERATIONS
  drain = SELECT levl > 0 THEN level := level - 1 END;
  fill = SELECT level < 3 THEN level := level + 2 END
END
"""
UNBOUND, EMPTY, FILLED = "a01234", "12a034", "1234a0"
DRAWING = f'<svg width="300" height="200"><rect id="lamp" x="100" y="50" width="100" height="100" fill="#{UNBOUND}"/></svg>'
CAPTION = "The tank is filling"


def dark_theme(role: str) -> str:
    theme = (Path(__file__).parents[2] / "assets" / "theme.ron").read_text()
    return str(re.findall(f'{role}: "#(......)"', theme)[0])


def has(file: Path, text: str) -> bool:
    return file.exists() and text in file.read_text()


def save_project_until(desktop: Desktop, folder: Path, text: str) -> None:
    def is_saved() -> bool:
        desktop.press("ctrl+shift+s")
        return has(folder / "Tank.skep", text)

    desktop.wait(f"the project has {text}", is_saved)


def mend_the_typo(desktop: Desktop, folder: Path) -> None:
    desktop.wait("it offers to try again", lambda: desktop.find(dark_theme("accent")))
    desktop.press("Right", "Right", "Right", "e")
    desktop.wait("the title shows the edit", lambda: desktop.title().startswith("•"))
    desktop.press("ctrl+s")
    save_project_until(desktop, folder, "$initialise_machine")


def keep_a_regression_test(desktop: Desktop, folder: Path) -> None:
    desktop.press("F5")
    save_project_until(desktop, folder, '"level": "4"')
    desktop.press("ctrl+shift+f")
    desktop.write("2 END")
    desktop.press("Escape", "Delete", "1", "ctrl+s", "Escape")
    save_project_until(desktop, folder, '"level": "1"')
    desktop.command("regression test trace")
    save_project_until(desktop, folder, "Trace(")


def bind_the_drawing(desktop: Desktop, folder: Path) -> None:
    desktop.command("choose drawing")
    desktop.answer("plant.svg")
    desktop.wait("the drawing is shown", lambda: desktop.find(UNBOUND))
    before = desktop.find(UNBOUND)
    desktop.press("i")
    desktop.wait("the inspector has made room", lambda: desktop.find(UNBOUND) not in (before, None))
    desktop.click(*desktop.find(UNBOUND) or (0, 0))
    desktop.write("fill\t")
    desktop.answer(f'IF level = 0 THEN "#{EMPTY}" ELSE "#{FILLED}" END')
    desktop.wait("the binding is drawn", lambda: desktop.find(FILLED))
    assert has(folder / "Tank.visb.ron", "lamp")


def present_and_export(desktop: Desktop, folder: Path) -> None:
    desktop.press("shift+F2")
    desktop.answer(CAPTION)
    desktop.press("p")
    desktop.wait("the presentation has begun", lambda: desktop.find(EMPTY))
    desktop.press("Right")
    desktop.wait("it shows the next step", lambda: desktop.find(FILLED))
    desktop.press("Down", "Return")
    desktop.wait("it shows the what if", lambda: desktop.find(EMPTY))
    desktop.press("t")
    desktop.wait("it is back on the trace", lambda: desktop.find(FILLED))
    desktop.press("Escape")
    desktop.command("export page")
    desktop.press("Return")
    desktop.wait("the page is written", (folder / "Tank.html").exists)
    assert has(folder / "Tank.html", CAPTION) and has(folder / "Tank.html", "drain")


def main(skep: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Tank.mch").write_text(TANK)
        (folder / "plant.svg").write_text(DRAWING)
        with opened([skep, "Tank.mch"], folder) as desktop:
            for job in [mend_the_typo, keep_a_regression_test, bind_the_drawing, present_and_export]:
                job(desktop, folder)
            desktop.press("ctrl+q")
            assert desktop.program.wait(PATIENCE_SECONDS) == 0

        def validate() -> int:
            return subprocess.run([skep, "validate", "Tank.skep"], cwd=folder, check=False, capture_output=True).returncode

        assert validate() == 0, "the kept trace passes on the mended machine"
        (folder / "Tank.mch").write_text(TANK.replace("levl", "level"))
        assert validate() == 1, "the kept trace fails when the bug is back"
    print("The window mends a machine, keeps a test, binds a drawing, presents it and exports the page.")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()))
