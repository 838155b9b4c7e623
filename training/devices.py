"""Where training runs, and in what precision."""

import torch

CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
"""Without such instructions a CPU is many times slower in bfloat16 than in 32 bits."""


def best_device() -> torch.device:
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if device.type == "cuda" or CPU_HAS_BFLOAT16 else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)
