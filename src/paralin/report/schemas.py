"""The tables of a summary. A column that is not named here never reaches a bundle."""

from dataclasses import dataclass

import polars as pl

from paralin.dialogue.score_names import METRICS


@dataclass(frozen=True)
class Schema:
    """Column names, separated by spaces. A `?` marks a column that may have empty cells."""

    key: str
    """The columns that tell the rows apart."""
    text: str = ""
    counts: str = ""
    numbers: str = ""
    flags: str = ""

    @property
    def types(self) -> dict[str, type[pl.DataType]]:
        kinds = {
            self.text: pl.String,
            self.counts: pl.Int64,
            self.numbers: pl.Float64,
            self.flags: pl.Boolean,
        }
        types = {name.rstrip("?"): kind for names, kind in kinds.items() for name in names.split()}
        return {name: types[name] for name in self.key.split()} | types

    @property
    def required(self) -> list[str]:
        names = f"{self.text} {self.counts} {self.numbers} {self.flags}".split()
        return [name for name in names if not name.endswith("?")]


_PAIR = "corpus_a corpus_b"
_SCORES = Schema(
    "variant seed",
    text="variant",
    counts="seed? examples dialogues",
    numbers=" ".join(f"{metric}{end}?" for metric in METRICS for end in ("", "_low", "_high"))
    + " current_tau? response_tau?",
)

SCHEMAS = {
    "vowels": {
        "analyses": Schema(
            "analysis",
            text="analysis model revision? precision normalisation? tuned_on?",
            counts="layer layers seed",
            flags="final_norm? fine_tuned?",
        ),
        "sample": Schema("corpus emotion", text="corpus emotion", counts="sentences frames frames_drawn"),
        "codebooks": Schema(
            "analysis k", text="analysis method", counts="k unused_units smallest largest", numbers="error"
        ),
        "histograms": Schema(
            "k corpus vowel emotion unit", text="corpus vowel? emotion", counts="k unit frames"
        ),
        "distances": Schema(
            f"analysis k {_PAIR} vowel emotion",
            text=f"analysis {_PAIR} vowel emotion status note?",
            counts="k frames_a frames_b speakers_a? speakers_b? sentences_a? sentences_b? words_a? words_b?",
            numbers="kl? kl_matched? floor? matched_frames? held_out? held_out_low? held_out_high?",
            flags="different?",
        ),
        "consistency": Schema(
            f"analysis {_PAIR} ranked within k_a k_b",
            text=f"analysis {_PAIR} ranked within",
            counts="k_a k_b",
            numbers="tau? tau_matched?",
        ),
        "anchors": Schema(
            f"analysis k {_PAIR} emotion vowel",
            text=f"analysis {_PAIR} emotion vowel tied_with? status",
            counts="k rank?",
            numbers="distance? distance_low? distance_high? frames_a? frames_b?",
        ),
        "vowel_pairs": Schema(
            f"analysis k {_PAIR} vowel_a vowel_b",
            text=f"analysis {_PAIR} vowel_a vowel_b",
            counts="k",
            numbers="held_out?",
        ),
        "phone_information": Schema(
            "analysis k corpus", text="analysis corpus", counts="k", numbers="phone_purity? pnmi?"
        ),
        "controls": Schema(
            f"control analysis k k_b {_PAIR} ranked",
            text="control analysis corpus_a corpus_b? ranked?",
            counts="k k_b?",
            numbers="value?",
        ),
        "support": Schema(
            "k",
            text="reason?",
            counts="k",
            numbers="same_vowel_nearer? tau_seeds_matched? cells_ok? cells_different? phone_purity? pnmi?",
            flags="supported?",
        ),
        "alignment": Schema(
            "corpus",
            text="corpus method models? mfa_version?",
            counts="aligned failed",
            numbers="unknown_word_rate? guessed_word_rate? speech_share? vowel_share? median_vowel_seconds? "
            "short_vowel_share? long_vowel_share?",
        ),
        "phone_map": Schema(
            "corpus vowel ipa", text="corpus vowel? ipa?", counts="tokens", numbers="seconds"
        ),
    },
    "dialogue": {
        "variants": Schema(
            "variant",
            text="variant model current? history? order? sweep? language_model? description?",
            counts="window? table1_row? table3_row? steps?",
        ),
        "scores": _SCORES,
        "dev_scores": _SCORES,
        "summary": Schema(
            "variant metric", text="variant metric", counts="seeds?", numbers="mean sd? low? high?"
        ),
        "data": Schema(
            "split",
            text="split",
            counts="examples dialogues speakers? positive negative neutral shared_speakers? "
            "unknown_speaker_turns?",
            numbers="same_speaker_share?",
        ),
        "encoder": Schema("model", text="model revision? precision", counts="layer"),
        "notes": Schema("about note", text="about note"),
        "runs": Schema(
            "variant seed",
            text="variant language_model? revision? precision? device?",
            counts="seed best_step?",
        ),
        "confusion": Schema(
            "variant seed task decision dialogue true predicted",
            text="variant task decision true predicted",
            counts="seed? dialogue count",
        ),
        "bleu": Schema(
            "variant seed dialogue",
            text="variant",
            counts="seed? dialogue length reference_length "
            + " ".join(f"matches_{n} ngrams_{n}" for n in range(1, 5)),
        ),
        "curves": Schema(
            "variant seed part step",
            text="variant part",
            counts="seed step",
            numbers="train_loss? dev_loss?",
            flags="best?",
        ),
    },
    "study": {
        "corpora": Schema(
            "corpus",
            text="corpus credit? licence? notes?",
            counts="utterances speakers? excluded",
            numbers="hours?",
        ),
        "exclusions": Schema("corpus stage reason", text="corpus stage reason", counts="utterances"),
        "versions": Schema("package", text="package version"),
        "costs": Schema("stage", text="stage", counts="jobs peak_mb", numbers="seconds core_seconds"),
    },
}
