"""Fusion by a pretrained model such as T5, which learns only low-rank adapters (Hu et al. 2022)."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from models.common.examples import Example
from models.common.fast_layers import speed_up
from models.common.pretrained import downloaded, loading, weights_digest
from models.edusum.fusion.support import supports
from models.edusum.sentences import joined, tidied
from models.edusum.settings import PretrainedSettings
from models.edusum.summary import Edu

_ADAPTED = ("q", "v", "q_proj", "v_proj")  # Attention's queries and values, in T5 and in BART.
_MAX_PIECES = 128
_EXTRA_PIECES = 4  # A fused sentence may be this much longer than its group.
_BATCH = 32
_REMEMBERED = 50_000  # Sentences. Systems, and the validations of RL, pick many of the same groups.
_IGNORED = -100


class AdaptedFusion(nn.Module):
    """A fused sentence that its EDUs do not support gives way to their own words."""

    def __init__(self, settings: PretrainedSettings) -> None:
        super().__init__()
        own = settings.fuser
        name = settings.common.encoder if own.model == "encoder" else own.model
        with loading(name) as transformers:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(downloaded(name))
            base = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                downloaded(name), dtype=torch.float32
            )
        self.base_digest: str = weights_digest(base)
        self.base = base.requires_grad_(False)
        tasks = getattr(base.config, "task_specific_params", None) or {}
        self._prefix = tasks.get("summarization", {}).get("prefix", "")
        self._written: dict[tuple[str, int], str] = {}
        self.adapters, self._hooks = nn.ModuleList(), []
        for path, layer in base.named_modules():
            if path.rpartition(".")[2] in _ADAPTED:
                down = nn.Linear(layer.in_features, own.rank, bias=False)
                up = nn.Linear(own.rank, layer.out_features, bias=False)
                nn.init.zeros_(up.weight)
                self.adapters.append(adapter := nn.Sequential(down, up))
                hook = layer.register_forward_hook(functools.partial(_adapted, adapter))
                self._hooks.append((layer, down, up, hook))

    def losses(self, pairs: Sequence[Example]) -> dict[str, Tensor]:
        """Section 3.1: the negative log-likelihood of a summary sentence's piece."""
        self.base.eval()  # Dropout would cost a third of the time, and few weights are learned.
        sources = self._encoded([self._prefix + joined(pair["edus"]) for pair in pairs])
        targets = self._encoded([tidied(pair["text"]) for pair in pairs])
        labels = targets["input_ids"].masked_fill(targets["attention_mask"] == 0, _IGNORED)
        with torch.autocast(labels.device.type, torch.bfloat16, _has_bfloat16(labels.device)):
            return {"loss": self.base(**sources, labels=labels, use_cache=False).loss}

    @torch.no_grad()
    def freeze(self) -> None:
        """Adds the adapters to the weights, which can then run faster, and learn no more."""
        for layer, down, up, hook in self._hooks:
            layer.weight += up.weight @ down.weight
            hook.remove()
        if self.base.device.type == "cpu":
            speed_up(self.base)

    def digest(self) -> str:
        """Identifies what it has learned."""
        return weights_digest(self.adapters)

    @torch.no_grad()
    def write(
        self, summaries: Sequence[Sequence[Sequence[Edu]]], beam: int | None
    ) -> list[list[str]]:
        """A sentence for each group of each summary. Without a `beam`, decoding is greedy."""
        sources = [list(map(joined, groups)) for groups in summaries]
        if len(self._written) > _REMEMBERED:
            self._written.clear()
        beam, written = beam or 1, self._written
        new = {text for texts in sources for text in texts if (text, beam) not in written}
        ordered, size = sorted(new, key=lambda text: (len(text), text)), math.ceil(_BATCH / beam)
        for start in range(0, len(ordered), size):
            batch = ordered[start : start + size]
            for source, fused in zip(batch, self._fused(batch, beam), strict=True):
                written[source, beam] = fused if supports(source, fused) else source
        return [[written[text, beam] for text in texts] for texts in sources]

    def _fused(self, texts: Sequence[str], beam: int) -> list[str]:
        """Each text's sentence, or nothing if that does not end in time."""
        inputs = self._encoded([self._prefix + text for text in texts])
        limits = (inputs["attention_mask"].sum(1) + _EXTRA_PIECES).tolist()
        # A summariser's own settings for generating ask for a paragraph.
        plain = {"min_length": 0, "length_penalty": 1.0, "no_repeat_ngram_size": 0}
        rows = self.base.generate(**inputs, num_beams=beam, max_new_tokens=max(limits), **plain)
        ended: list[list[int]] = [
            row[1:] if self._tokenizer.eos_token_id in row[1 : limit + 1] else []
            for row, limit in zip(rows.tolist(), limits, strict=True)
        ]
        # The tokenizer's own tidying would take the space out of "a 'messy' way".
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return [tidied(self._tokenizer.decode(row, **options)) for row in ended]

    def _encoded(self, texts: Sequence[str]) -> dict[str, Tensor]:
        options = {"padding": True, "truncation": True, "split_special_tokens": True}
        found = self._tokenizer(texts, max_length=_MAX_PIECES, return_tensors="pt", **options)
        device = next(self.adapters.parameters()).device
        return {name: found[name].to(device) for name in ("input_ids", "attention_mask")}


def _has_bfloat16(device: torch.device) -> bool:
    """Where it is only emulated, it is slower than 32 bits."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _adapted(adapter: nn.Module, _: nn.Module, inputs: tuple[Any, ...], output: Tensor) -> Tensor:
    change: Tensor = adapter(inputs[0])
    return output + change
