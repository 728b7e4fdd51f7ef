"""The corpora of dialogues."""

import csv
from collections import defaultdict

import numpy as np

from miniatures.clips import numbered, write_lines

TELEPHONE_RATE = 8_000
PAUSE_SECONDS = 0.25


def _dialogues(clips):
    """Each dialogue's clips, each with its side: 0 for whoever speaks first."""
    dialogues = defaultdict(list)
    for clip in clips:
        dialogues[clip.dialogue].append(clip)
    for turns in dialogues.values():
        sides = numbered(clip.speaker for clip in turns)
        yield [(clip, sides[clip.speaker]) for clip in turns]


def switchboard(folder, clips):
    """Calls are numbered from 2001, and callers from 1001."""
    callers = {name: 1001 + number for name, number in numbered(clip.speaker for clip in clips).items()}
    labels, by_side, by_call = [], [], []
    for call, turns in enumerate(_dialogues(clips), start=2001):
        spans = _write_call(folder / "swb1_LDC97S62" / "swb1_d1" / "data" / f"sw0{call}.sph", turns)
        for number, ((clip, _), (start, end)) in enumerate(zip(turns, spans, strict=True)):
            vote = clip.sentiment.title()
            votes = f"{vote}-{{Laughter}}#Neutral-{{No emotion}}#{vote}-{{Mixed emotions}}"
            labels.append(f"sw0{call}_{number}\t{start}\t{end}\t{votes}")
        pair = {side: callers[clip.speaker] for clip, side in turns}
        for side, letter in enumerate("AB"):
            spoken = [(*span, clip.text) for (clip, at), span in zip(turns, spans, strict=True) if at == side]
            path = f"swb_ms98_transcriptions/{call // 100}/{call}/sw{call}{letter}-ms98-a-trans.text"
            write_lines(folder / path, _ms98(f"sw{call}{letter}", spoken))
            by_side.append(f'{call}, "{letter}", {pair.get(side, 9999)}, "5550100", 5, 303, "", "Y"')
        by_call.append(f'{call}, "Y", {pair[0]}, {pair.get(1, 9999)}, 303, 0, 910402, 1830, 1835, "", ""')
    write_lines(folder / "speech_sentiment_annotations" / "data" / "sentiment_labels.tsv", labels)
    write_lines(folder / "docs" / "call_con_tab.csv", by_side)
    write_lines(folder / "docs" / "conv_tab.csv", by_call)
    return folder


def _write_call(path, turns):
    pieces, spans, reached = [], [], 0
    pause = round(PAUSE_SECONDS * TELEPHONE_RATE)
    for clip, side in turns:
        samples = clip.at(TELEPHONE_RATE)
        piece = np.zeros((pause + len(samples), 2))
        piece[pause:, side] = samples
        pieces.append(piece)
        spans.append(((reached + pause) / TELEPHONE_RATE, (reached + len(piece)) / TELEPHONE_RATE))
        reached += len(piece)
    fields = ["NIST_1A", "   1024", "channel_count -i 2", f"sample_count -i {reached}", "sample_rate -i 8000"]
    fields += ["sample_n_bytes -i 1", "sample_coding -s4 ulaw", "end_head", ""]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("\n".join(fields).ljust(1024).encode() + _mu_law(np.concatenate(pieces)))
    return spans


def _mu_law(samples):
    """G.711, written out so that the reader's library is not its own witness."""
    size = np.minimum(np.abs(samples * 32768).astype(int), 32635) + 132
    exponent = np.log2(size).astype(int) - 7
    code = (samples < 0) << 7 | exponent << 4 | (size >> (exponent + 3)) & 15
    return (~code).astype(np.uint8).tobytes()


def _ms98(side, spoken):
    rows, reached = [], 0
    for start, end, text in spoken:
        rows += [(reached, start, "[silence]"), (start, end, f"[noise] {text}")]
        reached = end
    return [
        f"{side}-ms98-a-{at:04} {start:.6f} {end:.6f} {text}" for at, (start, end, text) in enumerate(rows, 1)
    ]


def iemocap(folder, clips):
    """Each dialogue is a session. The labels list one speaker's turns, then the other's."""
    codes = {"happiness": "hap", "neutral": "neu", "sadness": "sad", "anger": "ang"}
    for session, turns in enumerate(_dialogues(clips), start=1):
        root, dialogue = folder / f"Session{session}", f"Ses{session:02}F_impro01"
        summaries, lines, counts = {}, ["M: A stray line."], [0, 0]
        for number, (clip, side) in enumerate(turns):
            name = f"{dialogue}_{'FM'[side]}{counts[side]:03}"
            counts[side] += 1
            start, end = 5.0 * number, 5.0 * number + clip.seconds
            clip.save(root / "sentences" / "wav" / dialogue / f"{name}.wav")
            summary = f"[{start:.4f} - {end:.4f}]\t{name}\t{codes[clip.emotion]}\t[2.0000, 3.5000, 3.0000]"
            summaries[name] = f"{summary}\nC-E2:\tFrustration;\t()\nA-E3:\tval 2; act 4; dom  3;\t()\n"
            lines.append(f"{name} [{start:08.4f}-{end:08.4f}]: [LAUGHTER] {clip.text}")
        lines.append(f"{dialogue}_FXX0 [099.0000-099.5000]: Mm.")
        labels = [
            "% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]",
            "",
            *map(summaries.get, sorted(summaries)),
        ]
        write_lines(root / "dialog" / "EmoEvaluation" / f"{dialogue}.txt", labels)
        write_lines(root / "dialog" / "EmoEvaluation" / f"._{dialogue}.txt", ["\xff\0"], "latin-1")
        write_lines(root / "dialog" / "transcriptions" / f"{dialogue}.txt", lines)
        write_lines(root / "sentences" / "MOCAP_hand" / dialogue / f"{dialogue}_F000.txt", ["Frame# Time"])
    return folder


def meld(folder, clips):
    """Dialogues go to train, dev and test in turn, so their numbers repeat."""
    folders = {"train": "train_splits", "dev": "dev_splits_complete", "test": "output_repeated_splits_test"}
    header = (
        "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID,Season,Episode,StartTime,EndTime"
    )
    tables = defaultdict(lambda: [header.split(",")])
    for number, turns in enumerate(_dialogues(clips)):
        dialogue, split = number // 3, list(folders)[number % 3]
        for turn, (clip, _) in enumerate(turns):
            write_mp4(folder / folders[split] / f"dia{dialogue}_utt{2 * turn}.mp4", clip.samples, clip.rate)
            emotion = clip.emotion.replace("happiness", "joy")
            row = [len(tables[split]), clip.text, clip.speaker, emotion, clip.sentiment, dialogue, 2 * turn]
            tables[split].append([*row, 2, 5, "00:03:11,250", "0:03:13,001"])
    for split, rows in tables.items():
        with (folder / f"{split}_sent_emo.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


def write_mp4(path, samples, rate):
    """A picture, and six channels of AAC with the speech in the centre one."""
    import av

    path.parent.mkdir(parents=True, exist_ok=True)
    channels = np.zeros((6, len(samples)), np.float32)
    channels[2] = samples
    with av.open(path, "w") as media:
        picture = media.add_stream("mpeg4", rate=1, width=16, height=16)
        sound = media.add_stream("aac", rate=rate, layout="5.1")
        frame = av.AudioFrame.from_ndarray(channels, format="fltp", layout="5.1")
        frame.rate, frame.pts = rate, 0
        still = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        media.mux([*picture.encode(still), *picture.encode(), *sound.encode(frame), *sound.encode()])
