"""The commands that users wait for, and each stage, by size: `python -m benchmarks.commands FILES...`.

The clips are noise with a TextGrid each, and the models are tiny, so that only the workflow's own cost shows.
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import transformers

from benchmarks.dialogue import random_model
from paralin.dialogue.recipe import SENTIMENTS

EMOTIONS = ("happiness", "neutral", "sadness", "anger")
GRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n0.2\n<exists>\n1\n'
    '"IntervalTier"\n"phones"\n0\n0.2\n2\n0\n0.1\n"AA1"\n0.1\n0.2\n"IY1"\n'
)
TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "conv_dim": [8] * 7}


def write_study(folder: Path, files: int) -> Path:
    """Two corpora with `files` clips in all, and dialogues with as many turns."""
    rng = np.random.default_rng(0)
    corpora = {}
    for name in ("one", "two"):
        (folder / name).mkdir()
        (folder / f"{name}-grids").mkdir()
        rows = ["audio,speaker,emotion,text"]
        for clip in range(files // 2):
            soundfile.write(folder / name / f"{clip}.wav", rng.normal(0, 0.1, 3_200), 16_000)
            (folder / f"{name}-grids" / f"{clip}.TextGrid").write_text(GRID)
            rows.append(f"{clip}.wav,{name}{clip % 25},{EMOTIONS[clip % 4]},{name} {clip}")
        (folder / name / "manifest.csv").write_text("\n".join(rows))
        corpora[name] = {
            "path": f"{name}/manifest.csv",
            "language": "en",
            "alignment": {"path": f"{name}-grids"},
        }
    transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**TINY)).save_pretrained(folder / "encoder")
    vowels = {"corpora": list(corpora), "encoder": {"model": "encoder"}, "clusters": [20]}
    corpora["talk"] = {"path": write_dialogues(folder, files).name, "language": "en"}
    dialogue = {
        "corpus": "talk",
        "language_model": str(random_model(folder / "language-model", "tiny")),
        "training": {"steps": max(files // 500, 1)},
        "variants": {"text": {"model": "serialized", "current": ["text"], "history": ["text", "sentiment"]}},
    }
    study = {"corpora": corpora, "vowels": vowels, "dialogue": dialogue}
    (folder / "study.yaml").write_text(json.dumps(study))
    return folder / "study.yaml"


def write_dialogues(folder: Path, turns: int) -> Path:
    """Dialogues of ten turns, in text alone."""
    rng = np.random.default_rng(0)
    rows = ["dialogue,speaker,sentiment,text"]
    for turn in range(turns):
        words = " ".join(map(str, rng.integers(2, 400, rng.integers(1, 20))))
        rows.append(f"d{turn // 10},s{turn // 10}-{turn % 2},{rng.choice(SENTIMENTS)},{words}")
    (folder / "talk.csv").write_text("\n".join(rows))
    return folder / "talk.csv"


def time_study(folder: Path, files: int) -> dict[str, float]:
    """The seconds of each command, and of each stage's jobs in the first run."""
    study = write_study(folder, files)
    commands: dict[str, list[str | Path]] = {
        "`paralin --help`": ["--help"],
        "`paralin check`": ["check", study],
        "`paralin run -n`, before the first run": ["run", study, "-n"],
        "`paralin run`, the first time": ["run", study],
        "`paralin run`, with nothing to do": ["run", study],
        "`paralin rebuild`": ["rebuild", folder / "results" / "bundle.zip", folder / "rebuilt"],
    }
    times: dict[str, float] = defaultdict(float)
    for what, arguments in commands.items():
        started = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "paralin", *arguments], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        times[what] = time.perf_counter() - started
    for record in sorted((folder / "results" / "logs").rglob("*.json")):
        cost = json.loads(record.read_text())
        times[cost["stage"]] += cost["seconds"]
    return times


def main() -> None:
    sizes, columns = [int(files) for files in sys.argv[1:]], []
    for files in sizes:
        with TemporaryDirectory() as folder:
            columns.append(time_study(Path(folder), files))
    print("| Seconds |", *(f"{files:,} |" for files in sizes), "\n|---|" + "---:|" * len(sizes))
    for what in columns[0]:
        print(f"| {what} |", *(f"{column[what]:.1f} |" for column in columns))


if __name__ == "__main__":
    main()
