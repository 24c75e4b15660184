"""LSTMs in the forms that are fastest on a CPU."""

import torch
from torch import Tensor, nn

State = tuple[Tensor, Tensor]


class DecoderLstm(nn.LSTM):
    """Takes a single step as a cell does, without the set-up of a whole sequence's kernel."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__(inputs, size, batch_first=True)

    def run(self, inputs: Tensor, state: State | None) -> tuple[Tensor, State]:
        """[rows, steps, inputs] gives [rows, steps, size], and the last state."""
        if inputs.shape[1] > 1 or state is None:
            result: tuple[Tensor, State] = self(inputs, state)
            return result
        hidden, cell = torch.lstm_cell(inputs[:, 0], [state[0][0], state[1][0]], *self.parameters())
        return hidden[:, None], (hidden[None], cell[None])


class BiLstm(nn.Module):
    """Two LSTMs on padded rows. Padding has no effect, and no sequence need be packed."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(inputs, size, batch_first=True)
        self.backwards = nn.LSTM(inputs, size, batch_first=True)

    def forward(self, rows: Tensor, lengths: Tensor) -> Tensor:
        """[rows, steps, inputs] gives [rows, steps, 2 * size]. Padding's outputs mean nothing."""
        steps = torch.arange(rows.shape[1], device=rows.device)
        mirrored = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        flat = (
            mirrored + len(steps) * torch.arange(len(rows), device=rows.device)[:, None]
        ).ravel()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, flat).view(values.shape)

        return torch.cat([self.forwards(rows)[0], mirror(self.backwards(mirror(rows))[0])], 2)
