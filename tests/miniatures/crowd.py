"""The vowel paper's corpora."""

import hashlib
import json

from miniatures.clips import numbered, write_lines

LETTERS = {"happiness": "H", "neutral": "N", "sadness": "S", "anger": "A"}
DUSHA_WORDS = {"happiness": "positive", "neutral": "neutral", "sadness": "sad", "anger": "angry"}


def msp_podcast(folder, clips):
    return _podcast(folder, clips, "MSP-PODCAST", ["Train", "Development", "Test1", "Test2"])


def biic_podcast(folder, clips):
    """The native layout is not public, so this is MSP-Podcast's."""
    return _podcast(folder, clips, "BIIC-PODCAST", ["Train", "Development", "Test"])


def _podcast(folder, clips, prefix, splits):
    speakers = numbered(clip.speaker for clip in clips)
    rows = ["FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set"]
    for number, clip in enumerate(clips):
        speaker, name = speakers[clip.speaker], f"{prefix}_9001_{number:04}"
        clip.save(folder / "Audios" / f"{name}.wav")
        write_lines(folder / "Transcripts" / f"{name}.txt", [clip.text])
        if clip.phones or clip.words:
            write_lines(folder / "ForceAligned" / f"{name}.TextGrid", _textgrid(clip))
        split = splits[speaker % len(splits)]
        rows.append(f"{name}.wav,{LETTERS[clip.emotion]},4.2,3.666667,4.0,{speaker + 1},Female,{split}")
    write_lines(folder / "Labels" / "labels_consensus.csv", rows)
    write_lines(folder / "Partitions.txt", [f"Train; {prefix}_9001_0000.wav"])
    return folder


def _textgrid(clip):
    tiers = {"words": clip.words or [(clip.phones[0][0], clip.phones[-1][1], clip.text)]}
    tiers |= {"phones": clip.phones} if clip.phones else {}
    span = ["xmin = 0", f"xmax = {clip.seconds}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span, "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, (name, labelled) in enumerate(tiers.items(), start=1):
        intervals = list(_with_gaps(labelled, clip.seconds))
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', *span]
        lines.append(f"intervals: size = {len(intervals)}")
        for place, (start, end, label) in enumerate(intervals, start=1):
            text = label.replace('"', '""')
            lines += [f"intervals [{place}]:", f"xmin = {start}", f"xmax = {end}", f'text = "{text}"']
    return lines


def _with_gaps(intervals, seconds):
    reached = 0
    for start, end, label in intervals:
        if start > reached:
            yield reached, start, ""
        yield start, end, label
        reached = end
    if reached < seconds:
        yield reached, seconds, ""


def dusha(folder, clips, suffix="tsv"):
    """Raw votes: four annotators who agree, and one who always says `other`. The last speaker is `test`."""
    parts = {"train": [], "test": []}
    for number, clip in enumerate(clips):
        split = "test" if clip.speaker == clips[-1].speaker else "train"
        name, word = _hex(number), DUSHA_WORDS[clip.emotion]
        clip.save(folder / f"crowd_{split}" / "wavs" / f"{name}.wav")
        parts[split] += [
            {
                "hash_id": name,
                "audio_path": f"wavs/{name}.wav",
                "duration": clip.seconds,
                "annotator_emo": vote,
                "golden_emo": float("nan") if suffix == "jsonl" else "",
                "annotator_id": _hex(f"annotator {annotator}"),
                "speaker_text": clip.text,
                "speaker_emo": "neutral",
                "source_id": _hex(clip.speaker),
            }
            for annotator, vote in enumerate([word] * 4 + ["other"])
        ]
    for split, rows in parts.items():
        if rows:
            write_records(folder / f"crowd_{split}" / f"raw_crowd_{split}.{suffix}", rows)
    return folder


def write_records(path, rows):
    if path.suffix == ".jsonl":
        write_lines(path, [json.dumps(row, ensure_ascii=False) for row in rows])
    else:
        write_lines(
            path, ["\t".join(rows[0]), *("\t".join(map(str, row.values())) for row in rows)], end="\r\n"
        )


def _hex(value):
    return hashlib.md5(str(value).encode()).hexdigest()
