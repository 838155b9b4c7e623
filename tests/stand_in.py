"""A SigLIP of one block with random weights, so that `semantic` is tested quickly and with no download."""

from dataclasses import replace

import numpy as np
import pytest

from sbsr.methods.fast import Fast
from sbsr.methods.semantic import Semantic
from sbsr.methods.semantic.pretrained import FILES, SIGLIP, fingerprint, installed
from sbsr.methods.semantic.recipe import SemanticRecipe
from sbsr.methods.stored import shipped_arrays

WIDTH, HIDDEN = SemanticRecipe.width, 64


def write_model(folder, seed=0):
    if not installed():
        pytest.skip("needs the extra semantic")
    from safetensors.numpy import save_file
    from tokenizers import Tokenizer, models, pre_tokenizers

    layers = {"text_model.head": (WIDTH, WIDTH), "vision_model.head.attention.out_proj": (WIDTH, WIDTH)}
    layers["vision_model.embeddings.patch_embedding"] = WIDTH, 3, 16, 16
    norms = ["text_model.final_layer_norm", "vision_model.post_layernorm", "vision_model.head.layernorm"]
    blocks = [f"{tower}_model.encoder.layers.0" for tower in ("text", "vision")]
    for block in blocks:
        layers |= {f"{block}.self_attn.{part}_proj": (WIDTH, WIDTH) for part in ("q", "k", "v", "out")}
        norms += [f"{block}.layer_norm1", f"{block}.layer_norm2"]
    for block in [*blocks, "vision_model.head"]:
        layers |= {f"{block}.mlp.fc1": (HIDDEN, WIDTH), f"{block}.mlp.fc2": (WIDTH, HIDDEN)}
    shapes = {
        **{f"{name}.weight": shape for name, shape in layers.items()},
        **{f"{name}.bias": shape[:1] for name, shape in layers.items()},
        **{f"{name}.{part}": (WIDTH,) for name in norms for part in ("weight", "bias")},
        "text_model.embeddings.token_embedding.weight": (4, WIDTH),
        "text_model.embeddings.position_embedding.weight": (16, WIDTH),
        "vision_model.embeddings.position_embedding.weight": (196, WIDTH),
        "vision_model.head.attention.in_proj_weight": (3 * WIDTH, WIDTH),
        "vision_model.head.attention.in_proj_bias": (3 * WIDTH,),
        "vision_model.head.probe": (1, 1, WIDTH),
    }
    rng = np.random.default_rng(seed)
    tensors = {name: 0.03 * rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    for name in norms:
        tensors[f"{name}.weight"] += 1
    save_file(tensors, folder / FILES[0])
    tokenizer = Tokenizer(models.WordLevel({"<pad>": 0, "?": 1, "tall": 2, "flat": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / FILES[1]))
    return folder


def semantic(folder):
    model = replace(SIGLIP, name=str(write_model(folder)), fingerprint=fingerprint(folder))
    return Semantic.extending(Fast.shipped(), model, shipped_arrays("semantic"))
