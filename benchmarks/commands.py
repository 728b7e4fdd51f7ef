"""The commands that users wait for, on a finished vowel study: `python -m benchmarks.commands FILES`.

The clips are noise with a TextGrid each, and the encoder is tiny, so that only the workflow's own cost shows.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import transformers

EMOTIONS = ("happiness", "neutral", "sadness", "anger")
GRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n0.2\n<exists>\n1\n'
    '"IntervalTier"\n"phones"\n0\n0.2\n2\n0\n0.1\n"AA1"\n0.1\n0.2\n"IY1"\n'
)
TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "conv_dim": [8] * 7}


def write_study(folder: Path, files: int) -> Path:
    """Two corpora with `files` clips in all."""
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
    (folder / "study.yaml").write_text(json.dumps({"corpora": corpora, "vowels": vowels}))
    return folder / "study.yaml"


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        study = write_study(folder, int(sys.argv[1]))
        commands = {
            "--help": ["--help"],
            "check": ["check", study],
            "dry run, before the first run": ["run", study, "-n"],
            "first run": ["run", study],
            "nothing to do": ["run", study],
            "rebuild": ["rebuild", folder / "results" / "bundle.zip", folder / "rebuilt"],
        }
        for what, arguments in commands.items():
            started = time.perf_counter()
            done = subprocess.run(
                [sys.executable, "-m", "paralin", *arguments], capture_output=True, text=True
            )
            if done.returncode:
                sys.exit(done.stdout + done.stderr)
            print(f"| {what} | {time.perf_counter() - started:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
