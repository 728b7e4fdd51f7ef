"""The `vowels` section."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from paralin.alignment.classes import checked
from paralin.config.base import Name, Section, StudyPath
from paralin.config.encoder import EncoderSettings
from paralin.config.labels import canonical_emotion
from paralin.config.section import Features, StudySection
from paralin.vowels.statistics_settings import Statistics

MAIN = "main"
SECOND_SEED = "second_seed"
ROBUST = "robust"
PAPERS_K = 2_000
MOST_CLASSES = 32
PRIVATE_COLUMNS = ("utterance", "audio", "clip", "speaker", "text", "dialogue")


class Sample(Section):
    """The frames that train the codebook."""

    sentences: PositiveInt = 10_000
    """Sentences from each corpus, equal per emotion; fewer where the data is short."""
    equal_corpora: bool = True
    """Where one corpus is short, take as few from the others, so that no language owns more of the units."""
    frames: PositiveInt = 2_700_000
    """At most this many frames are drawn from those sentences."""
    vowels_only: bool = False
    """Draw only frames of the six vowels, or of the `classes`."""


class Codebook(Section):
    """How k-means is fitted."""

    method: Literal["minibatch", "fast"] = "minibatch"
    """`minibatch` is the algorithm of scikit-learn's MiniBatchKMeans. `fast` is Lloyd's algorithm."""


class Comparison(Section):
    """The whole analysis again, with another encoder, layer or k-means seed."""

    encoder: EncoderSettings | None = None
    """Keys that are left out keep the study's values. Another `model` keeps only its precision."""
    seed: NonNegativeInt | None = None
    """The seed of k-means; by default the study's own."""
    robust: bool = False
    """Keep only the directions of the features that recording conditions hardly move."""


@dataclass(frozen=True)
class Analysis:
    """One set of codebooks and of all that follows from them."""

    encoder: EncoderSettings
    seed: int
    sample: str
    """The analysis whose sample of frames this one uses."""
    ks: tuple[int, ...]
    robust: bool = False

    @property
    def papers_ks(self) -> tuple[int, ...]:
        """The ks at which it has the paper's codebook, in all the dimensions of the features."""
        return () if self.robust else self.ks


class VowelStudy(StudySection):
    """Vowels across languages."""

    corpora: Annotated[list[Name], Field(min_length=1)]
    """The corpora to compare. The first is the reference of Figures 1 and 4."""
    encoder: EncoderSettings = EncoderSettings()
    """The encoder whose frames are clustered."""
    clusters: Annotated[list[Annotated[int, Field(ge=2, le=65_535)]], Field(min_length=1)] = [
        500,
        2_000,
        4_000,
    ]
    """The ks of k-means."""
    main_k: int | None = None
    """The k of Table 2 and the figures. By default 2,000, or else the middle one."""
    emotions: Annotated[list[str], Field(min_length=1)] = ["happiness", "neutral", "sadness", "anger"]
    """The emotions to count. Utterances with other labels are listed in `excluded.csv`."""
    vowel_map: StudyPath | None = None
    """Your own copy of the table that maps IPA symbols to the six vowels."""
    classes: dict[str, list[str]] | None = None
    """Your own classes of phones in place of the six vowels, as `{nasal: [m, n, ŋ]}`; or `manner`."""
    group_by: str | None = None
    """A column of the corpora, such as `gender`. The analysis is repeated within each of its values."""
    layers: list[NonNegativeInt] = []
    """Layers of the encoder to compare, from one pass and at `main_k`. Each is the comparison `layer_N`."""
    robust: bool = True
    """Add the comparison `robust`, which discounts recording conditions. The findings then lead with it."""
    sample: Sample = Sample()
    """The frames that train the codebook."""
    codebook: Codebook = Codebook()
    """How k-means is fitted."""
    statistics: Statistics = Statistics()
    """How distances and their intervals are computed."""
    acoustics: bool = True
    """Measure each vowel's duration, f0, intensity, F1 and F2 with Praat, as a check on the units."""
    seed_control: bool = True
    """Repeat the analysis with the next k-means seed, as the comparison `second_seed`."""
    compare: dict[Name, Comparison] = {}
    """Further analyses, written to `vowels/compare/NAME/`."""
    figure_pairs: list[tuple[Name, Name]] = []
    """The pairs of corpora that figures show one by one. By default all, or of over 15 the nearest six."""

    @field_validator("corpora", "clusters", "emotions", "layers", mode="before")
    @classmethod
    def _one_is_a_list_of_one(cls, value: object) -> object:
        return [value] if isinstance(value, str | int) else value

    @field_validator("emotions")
    @classmethod
    def _are_spelt_as_in_the_utterance_table(cls, labels: list[str]) -> list[str]:
        emotions = [canonical_emotion(label) or "" for label in labels]
        if {"", "all"} & set(emotions):
            raise ValueError("name each emotion; `all` is the name of the pooled cells")
        return emotions

    @field_validator("classes", mode="before")
    @classmethod
    def _a_name_or_a_symbol_stands_for_more(cls, value: object) -> object:
        if isinstance(value, dict):
            return {name: [its] if isinstance(its, str) else its for name, its in value.items()}
        return checked(value) if isinstance(value, str) else value

    @field_validator("classes")
    @classmethod
    def _are_classes(cls, classes: dict[str, list[str]] | None) -> dict[str, list[str]] | None:
        if classes is None:
            return None
        if not 1 <= len(classes) <= MOST_CLASSES:
            raise ValueError(f"give from 1 to {MOST_CLASSES} classes")
        for name in classes:
            if name == "all" or not re.fullmatch(r"[^\W_]\S{0,31}", name):
                raise ValueError(
                    f"'{name}' can't name a class. A name starts with a letter or a digit, has no space and "
                    "at most 32 characters, and is not `all`, which names the pooled cells"
                )
        return checked(classes)

    @field_validator("group_by")
    @classmethod
    def _may_be_published(cls, column: str | None) -> str | None:
        if column is not None and column.strip().lower() in (*PRIVATE_COLUMNS, "emotion"):
            raise ValueError(
                f"`{column}` can't form the groups: each emotion has its own cells already, and the report "
                "names no speaker, text or file. Name a column such as `gender`"
            )
        return column

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for key in ("corpora", "clusters", "emotions", "layers"):
            values = getattr(self, key)
            if len(set(values)) < len(values):
                raise ValueError(f"`{key}` lists a value twice")
        if any(a == b or not {a, b} <= set(self.corpora) for a, b in self.figure_pairs):
            raise ValueError(f"each of `figure_pairs` must be two of `corpora`: {', '.join(self.corpora)}")
        if self.main_k is not None and self.main_k not in self.clusters:
            raise ValueError(f"`main_k` must be one of `clusters`, {self.clusters}")
        if taken := {MAIN, SECOND_SEED, *self.swept} & self.compare.keys():
            raise ValueError(f"`{min(taken)}` is taken; give the comparison another name")
        if ROBUST in self.compare:
            raise ValueError(
                f"`{ROBUST}` is the name of the analysis that discounts recording conditions; give the "
                "comparison another name"
            )
        return self

    @property
    def shown_k(self) -> int:
        """The k of Table 2 and the figures."""
        middle = sorted(self.clusters)[len(self.clusters) // 2]
        return self.main_k or (PAPERS_K if PAPERS_K in self.clusters else middle)

    @property
    def leading(self) -> list[str]:
        """The analyses that the findings rest on."""
        return [MAIN, ROBUST] if self.robust else [MAIN]

    @property
    def swept(self) -> dict[str, int]:
        """The layers of the sweep, by the names of their analyses."""
        return {f"layer_{layer}": layer for layer in sorted(self.layers)}

    @property
    def used_corpora(self) -> list[str]:
        return self.corpora

    @property
    def aligned_corpora(self) -> list[str]:
        return self.corpora

    @property
    def features(self) -> list[Features]:
        analyses = [one for name, one in self.analyses(0).items() if one.sample == name]
        return [Features(one.encoder, corpus, "frames") for one in analyses for corpus in self.corpora]

    @property
    def sampled_frames(self) -> int:
        return self.sample.frames

    def analyses(self, seed: int) -> dict[str, Analysis]:
        """The main analysis, the robust one, the seed control, the comparisons and the layers, by name."""
        found: dict[str, Analysis] = {}
        every_k = tuple(sorted(self.clusters))

        def add(
            name: str, encoder: EncoderSettings, seed: int, ks: tuple[int, ...], robust: bool = False
        ) -> None:
            sample = next((other.sample for other in found.values() if other.encoder == encoder), name)
            found[name] = Analysis(encoder, seed, sample, ks, robust)

        add(MAIN, self.encoder, seed, every_k)
        if self.robust:
            add(ROBUST, self.encoder, seed, every_k, robust=True)
        if self.seed_control:
            add(SECOND_SEED, self.encoder, seed + 1, every_k)
        for name, one in self.compare.items():
            add(name, self._encoder_of(one), seed if one.seed is None else one.seed, every_k, one.robust)
        for name, layer in self.swept.items():
            add(name, self.encoder.model_copy(update={"layer": layer}), seed, (self.shown_k,))
        return found

    def _encoder_of(self, comparison: Comparison) -> EncoderSettings:
        given = comparison.encoder
        if given is None:
            return self.encoder
        if "model" in given.model_fields_set and given.model != self.encoder.model:
            kept = {} if "precision" in given.model_fields_set else {"precision": self.encoder.precision}
            return given.model_copy(update=kept)
        return self.encoder.model_copy(update={key: getattr(given, key) for key in given.model_fields_set})
