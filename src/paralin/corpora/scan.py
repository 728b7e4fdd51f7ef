"""Read a corpus, look at its audio, and write its utterance table and its lists of clips."""

import json
from pathlib import Path

import polars as pl
import soundfile
import xxhash

from paralin.config.corpus import Corpus
from paralin.exclusions import SCHEMA
from paralin.shards import pack

CLIP_COLUMNS = ["clip", "audio", "start", "end", "channel", "duration"]


def scan_corpus(
    name: str,
    corpus: Corpus,
    needs_audio: bool,
    shard_seconds: float,
    utterances: Path,
    excluded: Path,
    shards: Path,
) -> None:
    """Write the utterance table, the exclusions and the names of the lists."""
    assert corpus.path is not None
    table = pl.read_csv(corpus.path, infer_schema=False)
    optional = {"start": pl.Float64, "end": pl.Float64, "channel": pl.Int64, "turn": pl.Int64}
    optional |= dict.fromkeys(("emotion", "sentiment", "dialogue", "split"), pl.String)
    table = table.with_columns(
        (pl.col(c) if c in table.columns else pl.lit(None)).cast(t).alias(c) for c, t in optional.items()
    )
    paths = [str(corpus.path.parent / audio) if needs_audio else None for audio in table["audio"]]
    table = table.with_columns(
        utterance=pl.coalesce(
            pl.col("audio").str.replace(r"\.\w+$", ""), pl.int_range(pl.len()).cast(pl.String)
        ),
        emotion=pl.col("emotion").replace({"happy": "happiness", "sad": "sadness"}),
        audio=pl.Series(paths, dtype=pl.String),
        duration=pl.Series([p and soundfile.info(p).duration for p in paths], dtype=pl.Float64),
        clip=pl.Series(
            [p and xxhash.xxh3_128_hexdigest(Path(p).read_bytes()) for p in paths], dtype=pl.String
        ),
    ).with_columns(relative=pl.col("utterance"))
    table.write_parquet(utterances)
    pl.DataFrame(schema=SCHEMA).write_parquet(excluded)
    heard = table.drop_nulls("clip")
    lists = shards.parent / "lists"
    listing = {
        "features": pack(heard.select(CLIP_COLUMNS), lists / "features", key=["clip"], seconds=shard_seconds),
        "alignment": pack(
            heard.select(*CLIP_COLUMNS, "speaker", "text").drop_nulls("text"),
            lists / "alignment",
            key=["clip", "speaker", "text"],
            seconds=corpus.alignment.shard_seconds,
            together="speaker",
        ),
    }
    shards.write_text(json.dumps(listing))
