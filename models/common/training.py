"""The training loop of every model."""

import itertools
import math
import random
import time
from collections.abc import Callable, Iterator, Mapping

import torch

from models.common.checkpoints import trainable
from models.common.examples import Example, Examples
from models.common.progress import Progress
from models.common.run_folder import RunFolder, State
from models.common.settings import Schedule
from schemas import NewsmillError

_MAX_GRADIENT_NORM = 2.0
_SAVE_SECONDS = 60


def fit(
    model: torch.nn.Module,
    losses: Callable[[list[Example]], Mapping[str, torch.Tensor]],
    validate: Callable[[], dict[str, float]],
    examples: Examples,
    schedule: Schedule,
    seed: int,
    run: RunFolder,
    validate_start: bool = False,
) -> None:
    """Trains, or resumes, until the schedule ends or validation stops improving.

    The `loss` among `losses` is minimised, and the rest are logged. The first of `validate`'s
    scores chooses the best checkpoint: the highest, or the lowest if it is called `loss`. With
    `validate_start`, the weights as they come are a candidate too.
    """
    from models.common.board import Board  # Slow, and predicting does without it.

    def review() -> None:
        model.eval()
        with torch.no_grad():
            scores = validate()
        board.add("validation", scores, state.step)
        if _record(state, scores):
            run.save_best(model)
        progress.say(f"step {state.step:,}: {_describe(scores)}")

    weights, state = list(trainable(model).values()), run.state
    optimiser = torch.optim.Adam(weights, fused=True)
    run.resume(model, optimiser)
    epoch = examples.steps(schedule.batch_size)
    steps, interval = schedule.steps(epoch), schedule.interval(epoch)
    batches = _batches(examples, schedule.batch_size, seed, state.step)
    saved = ticked = time.monotonic()
    board = Board(run.logs, state.step)
    with Progress(run.path.name, steps, state.step) as progress:
        if run.lost_best or (validate_start and not state.step):
            review()
        while state.step < steps and state.misses < schedule.patience:
            # Seeding each step makes a resumed run equal to an unbroken one.
            torch.manual_seed(random.Random(f"{seed} step {state.step}").getrandbits(63))
            share = 1 - state.step / steps if schedule.decay == "linear" else 0.5**state.halvings
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * share
            model.train()
            optimiser.zero_grad()
            terms = losses(next(batches))
            terms["loss"].backward()
            if not torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT_NORM).isfinite():
                raise NewsmillError(
                    f"Training in {run.path} diverged at step {state.step + 1}. Lower the "
                    "learning rate."
                )
            optimiser.step()
            state.step += 1
            board.add("train", {name: value.item() for name, value in terms.items()}, state.step)
            progress.advance(note=f"loss {terms['loss'].item():.3f}")

            due = state.step % interval == 0 or state.step == steps
            if due:
                review()
            now = time.monotonic()
            state.seconds, ticked = state.seconds + now - ticked, now
            if due or now - saved > _SAVE_SECONDS:
                run.save_last(model, optimiser)
                saved = now
        run.finish()
        progress.say(f"kept step {state.best_step:,}: {_describe(state.best or {})}")


def _batches(examples: Examples, size: int, seed: int, step: int) -> Iterator[list[Example]]:
    """Epoch after epoch, from a given step on."""
    first, done = divmod(step, examples.steps(size))
    epochs = (examples.shuffled(size, f"{seed} epoch {n}") for n in itertools.count(first))
    return itertools.islice(itertools.chain.from_iterable(epochs), done, None)


def _record(state: State, scores: dict[str, float]) -> bool:
    """Notes a validation, and says whether it is the best so far."""
    name = next(iter(scores))
    sign = -1 if name == "loss" else 1
    if state.best is None or sign * scores[name] > sign * state.best[name]:
        state.best, state.best_step, state.misses = scores, state.step, 0
        return True
    state.misses += 1
    state.halvings += 1
    return False


def _describe(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {score:.3f}" for name, score in scores.items())


def mean_loss(
    losses: Callable[[list[Example]], Mapping[str, torch.Tensor]], examples: Examples, size: int
) -> dict[str, float]:
    """A `validate` for `fit`."""
    weighted = (len(batch) * losses(batch)["loss"].item() for batch in examples.batches(size))
    return {"loss": math.fsum(weighted) / len(examples)}
