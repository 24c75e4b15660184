"""Fine-tunes the encoder together with the trigger, argument, frame and EDU heads."""

import logging
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from tagger_training.examples import (
    FLAG_WEIGHTS,
    UNKNOWN,
    GoldSentence,
    read_examples,
    shuffled_batches,
)
from tagger_training.framenet import read_lexicon
from tagger_training.network import Network, load_pretrained
from transforms.annotation.parsing import Parser
from transforms.annotation.tagger.features import Ids
from transforms.annotation.tagger.inputs import Window, WordPieces, argument_inputs, pad
from transforms.annotation.tagger.lexicon import Lexicon, frame_names

CHECKPOINT = "checkpoint.pt"
_WARM_UP_STEPS = 377
_SAVE_STEPS = 200

Item = tuple[GoldSentence, Window]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class JointSettings:
    """The settings of joint training."""

    encoder: str
    epochs: int
    batch_pieces: int = 640
    encoder_rate: float = 2.5e-4
    head_rate: float = 2e-3
    seed: int = 0
    # How much of a corpus an epoch sees, if not all of it, once.
    shares: dict[str, float] = field(
        default_factory=lambda: {
            "pb-examples": 0.3,
            "qanom": 0.15,
            "masc": 0.8,
            "fulltext": 0.6,
            "exemplars": 0.06,
        }
    )


def load_tokenizer(recipe: JointSettings) -> Tokenizer:
    """The pretrained encoder's word-piece tokenizer."""
    tokenizer: Tokenizer = load_pretrained(recipe.encoder)[0].backend_tokenizer
    return tokenizer


def train_jointly(
    gold: Path, run: Path, recipe: JointSettings, parser: Parser, device: str = "cpu"
) -> Network:
    """Trains the network, resuming from the checkpoint in `run` if there is one."""
    torch.manual_seed(recipe.seed)
    lexicon = read_lexicon(gold)
    frames = {name: index for index, name in enumerate(frame_names(lexicon))}
    tokenizer = load_tokenizer(recipe)
    vocabulary = WordPieces(tokenizer)
    network = Network(recipe.encoder, len(frames)).to(device)
    optimiser = _optimiser(network, recipe)
    done = 0
    if (run / CHECKPOINT).exists():
        saved = torch.load(run / CHECKPOINT, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
        if done == saved["steps"]:
            return network.eval()
    else:
        _describe_frames(network, tokenizer, lexicon, frames)

    corpora = defaultdict(list)
    for name, example in read_examples(gold, parser, lexicon):
        corpora[name].append(example)
    plan = _plan(corpora, vocabulary, recipe)
    network.train()
    totals: Counter[str] = Counter()
    began = time.monotonic()
    for step, batch in enumerate(plan[done:], done + 1):
        torch.manual_seed(recipe.seed * len(plan) + step)  # A resumed run draws the same dropout.
        scale = min(
            step / min(_WARM_UP_STEPS, len(plan) / 4), (len(plan) - step + 1) / (0.7 * len(plan)), 1
        )
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * scale
        losses = _losses(network, vocabulary, batch, lexicon, frames)
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().div(20).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
        totals.update({name: loss.item() for name, loss in losses.items()})
        if step % _SAVE_STEPS == 0 or step == len(plan):
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            progress = {"step": step, "steps": len(plan)}
            torch.save(state | progress, run / "checkpoint.tmp")
            (run / "checkpoint.tmp").replace(run / CHECKPOINT)
            minutes = (time.monotonic() - began) / 60 * (len(plan) - step) / (step - done)
            summary = ", ".join(f"{name} {total:.0f}" for name, total in sorted(totals.items()))
            logger.info("Step %d of %d, %.0f min left: %s", step, len(plan), minutes, summary)
            totals.clear()
    return network.eval()


def _optimiser(network: Network, recipe: JointSettings) -> torch.optim.AdamW:
    """Lower encoder layers, which hold more general knowledge, move more slowly."""
    bert = network.encoder.bert
    layers = [bert.embeddings, *bert.encoder.layer]
    groups = [
        {"params": list(layer.parameters()), "peak": recipe.encoder_rate * 0.85**depth}
        for depth, layer in enumerate(reversed(layers))
    ]
    heads = [p for name, p in network.named_parameters() if not name.startswith("encoder.bert.")]
    groups.append({"params": heads, "peak": recipe.head_rate})
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)


@torch.no_grad()
def _describe_frames(
    network: Network, tokenizer: Tokenizer, lexicon: Lexicon, frames: dict[str, int]
) -> None:
    """Starts each frame's vector at the encoding of its name and words, for the rare frames."""
    words: dict[str, list[str]] = {name: [name.replace("_", " ")] for name in frames}
    for unit, senses in sorted(lexicon.items(), key=lambda item: -item[1][0].in_text):
        for sense in senses:
            words[sense.frame].append(unit.rpartition(".")[0])
    table = network.eval().frames.weight
    for name, index in frames.items():
        ids = tokenizer.encode(" ".join(words[name][:12])).ids
        pieces = torch.tensor([ids], device=table.device)
        table[index] = network.encoder.read_pieces(pieces, pieces.new_tensor([len(ids)]))[0].mean(0)
    table.copy_(nn.functional.normalize(table - table.mean(dim=0), dim=1))


def _plan(
    corpora: dict[str, list[GoldSentence]], vocabulary: WordPieces, recipe: JointSettings
) -> list[list[Item]]:
    """Every batch of the run. A batch mixes corpora, and holds sentences of like length."""
    rng = random.Random(recipe.seed)
    epochs: list[list[Item]] = [[] for _ in range(recipe.epochs)]
    for name, examples in corpora.items():
        windows = [(example, list(vocabulary.windows(example.sentence))) for example in examples]
        items = [(example, parts[0]) for example, parts in windows if len(parts) == 1]
        logger.info("%s: %d sentences, %d too long", name, len(items), len(examples) - len(items))
        rng.shuffle(items)
        count = round(len(items) * recipe.shares.get(name, 1))
        for number, epoch in enumerate(epochs):
            epoch += [items[(number * count + index) % len(items)] for index in range(count)]
    plan: list[list[Item]] = []
    for epoch in epochs:
        sizes = [window.size for _, window in epoch]
        cut = shuffled_batches(sizes, recipe.batch_pieces, rng)
        plan += [[epoch[index] for index in batch] for batch in cut]
    return plan


def _losses(
    network: Network,
    vocabulary: WordPieces,
    batch: Sequence[Item],
    lexicon: Lexicon,
    frames: dict[str, int],
) -> dict[str, Tensor]:
    """Each task's negative log-likelihood, summed over the labels that the batch has."""
    device = network.frames.weight.device

    def tensors(arrays: dict[str, Ids]) -> dict[str, Tensor]:
        return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}

    examples, windows = zip(*batch, strict=True)
    vectors, states, logits = network.encoder(**tensors(vocabulary.encoder_inputs(windows)))
    flags = torch.from_numpy(pad([example.flags for example in examples], UNKNOWN)).to(device)
    weights = (flags != UNKNOWN) * logits.new_tensor(FLAG_WEIGHTS)
    binary = nn.functional.binary_cross_entropy_with_logits
    losses = {"flags": binary(logits, flags.clamp(min=0).float(), weights, reduction="sum")}

    predicates = [(row, token) for row, e in enumerate(examples) for token in e.arguments]
    if predicates:
        inputs = tensors(argument_inputs(windows, predicates))
        labels = torch.from_numpy(pad([examples[row].arguments[t] for row, t in predicates]))
        scores = network.arguments(states, **inputs)
        losses["arguments"] = network.arguments.loss(scores, labels.to(device), inputs["lengths"])

    choices = [(row, choice) for row, e in enumerate(examples) for choice in e.frames]
    if choices:
        priors = np.full((len(choices), len(frames)), -1e4, dtype=np.float32)
        answers = []
        for prior, (_, choice) in zip(priors, choices, strict=True):
            candidates = [frames[sense.frame] for sense in lexicon[choice.unit]]
            prior[candidates] = choice.prior
            answers.append(candidates[choice.answer])
        targets = vectors[[row for row, _ in choices], [choice.token for _, choice in choices]]
        scores = network.encoder.dropout(targets) @ network.frames.weight.T
        losses["frames"] = nn.functional.cross_entropy(
            scores + scores.new_tensor(priors), torch.tensor(answers).to(device), reduction="sum"
        )
    return losses
