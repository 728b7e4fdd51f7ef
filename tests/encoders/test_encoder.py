"""Features equal transformers' `hidden_states` for the clip alone."""

import numpy as np
import pytest
import torch
import transformers

from encoders.tiny_encoders import assert_close, build, hidden_states, noise, save
from paralin import Encoder
from paralin.audio import read_clip
from paralin.encoders import kernels, layers
from paralin.encoders.batches import Batches
from paralin.encoders.hardware import Hardware, has_onednn
from paralin.encoders.network import FastNetwork
from paralin.errors import InputError

LENGTHS = (11_200, 80_000, 400, 719, 720, 11_519, 16_000)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


needs_int8 = pytest.mark.skipif(not has_onednn(), reason="needs AVX2")


def batch_as_a_gpu_does(monkeypatch):
    start = Batches.__init__
    monkeypatch.setattr(
        Batches, "__init__", lambda self, *given: start(self, *given) or setattr(self, "rows", 4_096)
    )


@pytest.fixture(params=["cpu", "torch", "batched", pytest.param("cuda", marks=needs_gpu)])
def load(request, monkeypatch):
    """Each way to run: a CPU, a CPU with torch's kernels alone, a GPU's batches on a CPU, and a GPU."""
    way = request.param
    if way == "torch":
        monkeypatch.setattr(kernels, "on_cpu", lambda *_: False)
        monkeypatch.setattr(layers, "has_onednn", lambda: False)
    if way == "batched":
        batch_as_a_gpu_does(monkeypatch)
    return lambda model, layer=None: Encoder(model, layer, "float32", "cuda" if way == "cuda" else "cpu")


@pytest.fixture(scope="module")
def wavlm(tmp_path_factory):
    model = build()
    return model, save(model, tmp_path_factory.mktemp("wavlm"))


@pytest.mark.parametrize("norm", ["layer", "group"])
@pytest.mark.parametrize("family", ["wavlm", "wav2vec2", "hubert"])
def test_every_layer_in_a_mixed_batch_equals_the_clip_alone(tmp_path, load, family, norm):
    model, clips = build(family, norm), noise(*LENGTHS)
    found = load(save(model, tmp_path, norm == "layer")).encode_layers(clips, [0, 1, 2, 3, None])
    for index, clip in enumerate(clips):
        for layer, expected in hidden_states(model, clip, norm == "layer").items():
            assert_close(found[layer][index], expected)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("wavlm", {"conv_bias": False}),
        ("wav2vec2", {"feat_extract_norm": "group", "layer_norm_eps": 0.1}),
        ("wav2vec2", {"num_conv_pos_embeddings": 9, "conv_stride": [5, 2, 2, 2, 2, 2, 1]}),
        ("wavlm", {"hidden_size": 96, "conv_dim": [6] * 7}),
        ("wavlm", {"hidden_size": 24, "conv_dim": [64] * 7}),
        ("hubert", {"conv_pos_batch_norm": True, "feat_proj_layer_norm": False}),
    ],
)
def test_rarer_settings(tmp_path, load, family, settings):
    model, clips = build(family, **settings), noise(9_000, 4_000)
    for found, clip in zip(load(save(model, tmp_path)).encode(clips), clips, strict=True):
        assert_close(found, hidden_states(model, clip)[None])


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 0.02)])
@pytest.mark.parametrize("time", [3, 4, 5, 6, 7, 33, 34, 35, 1_500])
def test_the_paired_convolution_equals_torchs_at_any_length(time, precision, tolerance):
    hardware = Hardware.choose(precision, "cpu")
    if not kernels.multiplies(hardware, 96, 160):
        pytest.skip("this processor takes torch's products")
    torch.manual_seed(time)
    weight, bias, clips = torch.randn(96, 160, 3) / 20, torch.randn(96), torch.randn(2, time, 160)
    found = layers.Convolution(weight, bias, 2, hardware)(clips)
    expected = torch.nn.functional.gelu(torch.conv1d(clips.mT, weight, bias, 2).mT)
    assert_close(found.float().numpy(), expected.numpy(), tolerance)


@pytest.mark.parametrize("layer", [0, 2, 3, None])
def test_stopping_early_adds_no_final_norm(wavlm, layer):
    model, folder = wavlm
    [clip] = noise(8_000)
    encoder = Encoder(folder, layer, "float32")
    assert len(encoder.network.blocks) == (3 if layer is None else layer)
    assert_close(encoder.encode([clip])[0], hidden_states(model, clip)[layer])


def test_a_long_clip_takes_its_queries_in_turns(wavlm, load):
    model, folder = wavlm
    encoder = load(folder)
    for block in encoder.network.blocks:
        block.attention.most_scores = 2**18
    clips = noise(320 * 1_174, 320 * 700)
    for found, clip in zip(encoder.encode(clips), clips, strict=True):
        assert_close(found, hidden_states(model, clip)[None])


@pytest.mark.parametrize("norm", ["layer", "group"])
def test_silence_stays_finite_and_right(tmp_path, norm):
    model, silence = build(norm=norm), np.zeros(4_000, np.float32)
    [found] = Encoder(save(model, tmp_path), precision="float32").encode([silence])
    assert_close(found, hidden_states(model, silence)[None])


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("norm", ["layer", "group"])
def test_bfloat16_is_near_float32(tmp_path, norm, device):
    folder, clips = save(build(norm=norm), tmp_path), noise(*LENGTHS)
    exact, rounded = (Encoder(folder, None, kind, device).encode(clips) for kind in ("float32", "bfloat16"))
    assert not np.array_equal(exact[0], rounded[0])
    for found, expected in zip(rounded, exact, strict=True):
        assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)


@needs_int8
@pytest.mark.parametrize("norm", ["layer", "group"])
def test_int8_is_near_float32_despite_an_outlying_channel(tmp_path, norm):
    model, clips = build(norm=norm, hidden_size=256, num_hidden_layers=1, num_attention_heads=4), noise(9_000)
    block = model.encoder.layers[0]
    block.attention.q_proj.weight.data /= 10
    block.feed_forward.intermediate_dense.bias.data[3] = 100
    block.feed_forward.output_dense.weight.data[:, 3] = 0
    [found] = Encoder(save(model, tmp_path), 1, "int8").encode(clips)
    expected = hidden_states(model, clips[0])[1]
    assert 0.001 < np.linalg.norm(found - expected) / np.linalg.norm(expected) < 0.15


@needs_int8
def test_int8_hides_no_bad_sample(wavlm):
    with pytest.raises(InputError, match="not finite"):
        Encoder(wavlm[1], 1, "int8").encode([np.append(noise(4_000)[0], [np.nan] * 400)])


@pytest.mark.parametrize("precision", ["float32", "bfloat16", pytest.param("int8", marks=needs_int8)])
@pytest.mark.parametrize("model", ["facebook/wav2vec2-base-960h", "openai/whisper-tiny"])
def test_on_a_cpu_no_bit_depends_on_the_other_clips_or_the_threads(model, precision):
    clips, before, found = noise(9_000, 20_000, 500, 9_100), torch.get_num_threads(), []
    try:
        for threads, chosen in ((1, clips[:2]), (3, clips[::-1])):
            torch.set_num_threads(threads)
            found.append(Encoder(model, 1, precision, "cpu", padding=False).encode(chosen))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert [one.tobytes() for one in found[0]] == [one.tobytes() for one in found[1][:1:-1]]


def test_wav2vec2_base_on_real_speech(shared_data):
    name = "facebook/wav2vec2-base-960h"
    clips = [read_clip(path) for path in sorted((shared_data / "emodb").rglob("*.*a[vc]"))[:2]]
    found = Encoder(name, 12, "float32").encode_layers(clips, [0, 6, 12])
    model = transformers.AutoModel.from_pretrained(name)
    for index, clip in enumerate(clips):
        expected = hidden_states(model, clip)
        for layer in found:
            assert_close(found[layer][index], expected[layer], 1e-3)


def assert_whisper_agrees(encoder, model, extractor, tolerance):
    short, long = noise(16_000, 31 * 16_000)
    found = encoder.encode_layers([short, long], [0, 1, encoder.depth])
    assert [len(features) for features in found[0]] == [50, 1_550]
    mels = extractor([short, long[:480_000], long[480_000:]], sampling_rate=16_000, return_tensors="pt")
    with torch.no_grad():
        expected = model.encoder(mels.input_features, output_hidden_states=True).hidden_states
    for layer, (found_short, found_long) in found.items():
        assert_close(found_short, expected[layer][0, :50].numpy(), tolerance)
        assert_close(found_long, expected[layer][1:].flatten(0, 1)[:1_550].numpy(), tolerance)


def test_whisper_keeps_the_tail_and_drops_the_padding():
    name = "openai/whisper-tiny"
    model = transformers.WhisperModel.from_pretrained(name)
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(name)
    assert_whisper_agrees(Encoder(name, 4, "float32"), model, extractor, 1e-3)


def test_whisper_without_padding_is_a_whisper_as_long_as_the_clip():
    name = "openai/whisper-tiny"
    model = transformers.WhisperModel.from_pretrained(name).encoder
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(name)
    positions = model.embed_positions.weight

    @torch.no_grad()
    def alone(clip):
        frames = -(-len(clip) // 320)
        model.config.max_source_positions = frames
        model.embed_positions = torch.nn.Embedding.from_pretrained(positions[:frames])
        mels = extractor(clip, sampling_rate=16_000, max_length=320 * frames, return_tensors="pt")
        return model(mels.input_features).last_hidden_state[0].numpy()

    *short, long = noise(1, 320, 16_001, 16_320, 1_501 * 320)
    found = Encoder(name, precision="float32", padding=False).encode([*short, long])
    expected = [*map(alone, short), np.concatenate([alone(long[: 751 * 320]), alone(long[751 * 320 :])])]
    for features, wanted in zip(found, expected, strict=True):
        assert_close(features, wanted, 1e-3)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.03)])
def test_whisper_with_128_bands(tmp_path, device, precision, tolerance):
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    shape = {f"{part}_{key}": size for part in ("encoder", "decoder") for key, size in sizes.items()}
    model = transformers.WhisperModel(
        transformers.WhisperConfig(d_model=32, num_mel_bins=128, **shape)
    ).eval()
    model.save_pretrained(tmp_path)
    extractor = transformers.WhisperFeatureExtractor(feature_size=128)
    assert_whisper_agrees(Encoder(tmp_path, 2, precision, device), model, extractor, tolerance)


def test_a_batch_that_runs_out_of_memory_is_split(wavlm, monkeypatch):
    encoder, clips = Encoder(wavlm[1], 1, "float32"), noise(*LENGTHS)
    expected, forward = encoder.encode(clips), FastNetwork.__call__
    batch_as_a_gpu_does(monkeypatch)

    def cramped(network, waveforms, layers):
        if sum(map(len, waveforms)) > 85_000:
            raise torch.OutOfMemoryError
        return forward(network, waveforms, layers)

    monkeypatch.setattr(FastNetwork, "__call__", cramped)
    for found, alone in zip(encoder.encode(clips), expected, strict=True):
        assert_close(found, alone)
    with pytest.raises(InputError, match=r"too little free memory for waveform 1 \(6 s\)"):
        encoder.encode(noise(800, 96_000))


@pytest.mark.parametrize("layer", [4, -1, 1.5])
def test_a_bad_layer_is_refused(wavlm, layer):
    with pytest.raises(InputError, match=f"has no layer {layer}. Choose one from 0 .* to 3"):
        Encoder(wavlm[1], layer)


@pytest.mark.parametrize(
    ("waveform", "message"),
    [
        (np.zeros(399), "waveform 1 has 399 samples, and a frame needs 400"),
        (np.zeros(800, np.int16), "waveform 1 is int16"),
        (np.zeros((800, 2)), r"waveform 1 is float64 of shape \(800, 2\)"),
        (np.full(800, np.nan), "not finite for waveform 1"),
    ],
)
def test_a_bad_waveform_is_named(wavlm, waveform, message):
    with pytest.raises(InputError, match=message):
        Encoder(wavlm[1], 1).encode([*noise(900), waveform])


def test_no_waveforms_give_no_features(wavlm):
    assert Encoder(wavlm[1], 1).encode([]) == []


@needs_gpu
def test_cuda_recovers_when_its_memory_really_runs_out(wavlm, caplog):
    encoder, clips = Encoder(wavlm[1], None, "float32", "cuda"), noise(*[160_000] * 60)
    expected = encoder.encode(clips)
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 128 * 2**20
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        found = encoder.encode(clips)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert "ran out of memory" in caplog.text
    assert_close(np.concatenate(found), np.concatenate(expected))
