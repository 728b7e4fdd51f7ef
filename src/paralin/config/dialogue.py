"""The `dialogue` section."""

from paralin.config.base import Name, Section
from paralin.config.encoder import EncoderSettings


class DialogueStudy(Section):
    """ParalinGPT."""

    corpus: Name
    """The corpus of dialogues."""
    encoder: EncoderSettings = EncoderSettings(model="facebook/wav2vec2-large-robust", layer=12)
    """The frozen encoder, whose frames are averaged over each turn."""

    @property
    def uses_speech(self) -> bool:
        """Whether any variant listens, so that the corpus needs audio."""
        return True
