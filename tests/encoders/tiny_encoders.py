"""Small random encoders, and transformers as their oracle."""

import numpy as np
import torch
import transformers

CLASSES = {"wavlm": "WavLM", "wav2vec2": "Wav2Vec2", "hubert": "Hubert"}
SHAPE = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 48,
    "conv_dim": [16] * 7,
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
}


def build(family="wavlm", norm="layer", head="Model", **settings):
    """Every tensor is disturbed, since fresh biases are zero and fresh scales one."""
    torch.manual_seed(0)
    kind = {"feat_extract_norm": norm, "do_stable_layer_norm": norm == "layer", "conv_bias": norm == "layer"}
    buckets = {"num_buckets": 32, "max_bucket_distance": 80} if family == "wavlm" else {}
    config = getattr(transformers, f"{CLASSES[family]}Config")(**SHAPE | kind | buckets | settings)
    model = getattr(transformers, CLASSES[family] + head)(config).eval()
    for tensor in model.state_dict().values():
        if tensor.is_floating_point():
            tensor += 0.15 * torch.randn_like(tensor)
    return model


def save(model, folder, normalise=True, **options):
    model.save_pretrained(folder, **options)
    transformers.Wav2Vec2FeatureExtractor(do_normalize=normalise).save_pretrained(folder)
    return folder


def noise(*lengths):
    """Waveforms with an offset and a changing level, so that statistics over the wrong samples show."""
    random = np.random.default_rng(0)
    return [(random.normal(0.02, 0.1, n) * np.linspace(0.2, 2, n)).astype(np.float32) for n in lengths]


@torch.no_grad()
def hidden_states(model, waveform, normalise=True):
    """The layers by number, and the model's output under None."""
    extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=normalise)
    samples = extractor(waveform, sampling_rate=16_000, return_tensors="pt").input_values
    output = model(samples, output_hidden_states=True)
    states = dict(enumerate(output.hidden_states)) | {None: output.last_hidden_state}
    return {layer: state[0].numpy() for layer, state in states.items()}


def assert_close(found, expected, tolerance=1e-4):
    """No frame is further from the expected one than this share of its length."""
    assert found.shape == expected.shape
    error = np.linalg.norm(found - expected, axis=-1) / np.linalg.norm(expected, axis=-1)
    assert error.max() < tolerance
